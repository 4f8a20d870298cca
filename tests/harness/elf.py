"""Reads the variables of a 64-bit ELF object or a cubin."""

import struct
from collections import namedtuple

Section = namedtuple("Section", "name kind flags address offset size link info alignment entry")
Symbol = namedtuple("Symbol", "name info other section value size")
# `addresses` are the offsets that a relocation fills.
Variable = namedtuple("Variable", "bytes addresses alignment")
SYMTAB, RELA, NOBITS, REL, COMMON = 2, 4, 8, 9, 0xFFF2
OBJECT = 1


def variables(image):
    """Each variable that the file defines, by its name."""
    table, count = struct.unpack_from("<Q12xH", image, 0x28)
    sections = [Section(*struct.unpack_from("<IIQQQQIIQQ", image, table + 64 * index))
                for index in range(count)]

    def records(section, form):
        return [struct.unpack_from(form, image, at)
                for at in range(section.offset, section.offset + section.size, section.entry)]

    def read(symbol):
        if symbol.section == COMMON:
            return Variable(bytes(symbol.size), [], symbol.value)
        home, start = sections[symbol.section], symbol.value
        data = (bytes(symbol.size) if home.kind == NOBITS
                else image[home.offset + start:home.offset + start + symbol.size])
        addresses = sorted(at - start for section in sections
                           if section.kind in (REL, RELA) and section.info == symbol.section
                           for at, in records(section, "<Q") if 0 <= at - start < symbol.size)
        placed = start | home.alignment
        return Variable(data, addresses, placed & -placed)

    symbols = next(section for section in sections if section.kind == SYMTAB)
    names = sections[symbols.link].offset
    return {image[names + symbol.name:image.index(0, names + symbol.name)].decode(): read(symbol)
            for symbol in map(Symbol._make, records(symbols, "<IBBHQQ"))
            if symbol.info & 15 == OBJECT and symbol.section != 0}
