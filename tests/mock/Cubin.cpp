#include "tests/mock/Cubin.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <span>

namespace mock {
namespace {

/// The ABI version from which the architecture is the second byte of the flags, not the first.
constexpr int secondAbi = 8;

template <typename T> T read(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

class Reader {
public:
  explicit Reader(const char *bytes)
      : image(bytes), header(*reinterpret_cast<const Elf64_Ehdr *>(bytes)),
        sections(reinterpret_cast<const Elf64_Shdr *>(bytes + header.e_shoff), header.e_shnum) {}

  Cubin run() {
    const int shift = header.e_ident[EI_ABIVERSION] < secondAbi ? 0 : 8;
    cubin.architecture = uint8_t(header.e_flags >> shift);
    const std::string_view tool = contents(find(".note.nv.tkinfo")), label = "release ";
    if (const size_t at = tool.find(label); at != std::string_view::npos)
      cubin.release = std::atoi(&tool[at + label.size()]);
    readSymbols();
    readAttributes(".nv.info", nullptr);
    for (auto &[name, kernel] : cubin.kernels) {
      readAttributes(".nv.info." + name, &kernel);
      if (const Elf64_Shdr *shared = find(".nv.shared." + name))
        kernel.sharedBytes = int(shared->sh_size);
    }
    return cubin;
  }

private:
  std::string_view nameOf(const Elf64_Shdr &section) const {
    return image + sections[header.e_shstrndx].sh_offset + section.sh_name;
  }

  const Elf64_Shdr *find(std::string_view name) const {
    for (const Elf64_Shdr &section : sections)
      if (nameOf(section) == name)
        return &section;
    return nullptr;
  }

  std::string_view contents(const Elf64_Shdr *section) const {
    return section ? std::string_view(image + section->sh_offset, section->sh_size) : "";
  }

  void readSymbols() {
    const Elf64_Shdr *table = find(".symtab");
    for (size_t offset = 0; offset < table->sh_size; offset += sizeof(Elf64_Sym)) {
      const auto symbol = read<Elf64_Sym>(contents(table), offset);
      const std::string &name =
          symbols.emplace_back(image + sections[table->sh_link].sh_offset + symbol.st_name);
      if (symbol.st_shndx >= sections.size())
        continue;
      const Elf64_Shdr &home = sections[symbol.st_shndx];
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC)
        cubin.kernels[name].name = name;
      else if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size > 0)
        cubin.variables[name] = {symbol.st_size,
                                 home.sh_type == SHT_NOBITS || symbol.st_value >= home.sh_size
                                     ? ""
                                     : contents(&home).substr(symbol.st_value, symbol.st_size)};
    }
  }

  /// A record is a format, an attribute and 16 bits, which in one format count the bytes to follow.
  void readAttributes(const std::string &section, Kernel *kernel) {
    constexpr uint8_t sizedFormat = 4;
    for (std::string_view rest = contents(find(section)); !rest.empty();) {
      const size_t size = rest[0] == sizedFormat ? read<uint16_t>(rest, 2) : 0;
      readAttribute(rest[1], rest.substr(4, size), kernel);
      rest.remove_prefix(4 + size);
    }
  }

  void readAttribute(uint8_t attribute, std::string_view data, Kernel *kernel) {
    enum : uint8_t { MaxThreads = 0x05, StackSize = 0x12, Parameter = 0x17, Registers = 0x2f };
    const auto word = [&](size_t index) { return read<uint32_t>(data, 4 * index); };
    if (attribute == MaxThreads && kernel) {
      kernel->maxThreads = int(word(0) * word(1) * word(2));
    } else if (attribute == Parameter && kernel) {
      const size_t index = read<uint16_t>(data, 4);
      kernel->parameters.resize(std::max(kernel->parameters.size(), index + 1));
      kernel->parameters[index] = {read<uint16_t>(data, 6), word(2) >> 18};
    } else if (attribute == Registers) {
      cubin.kernels[symbols[word(0)]].registers = int(word(1));
    } else if (attribute == StackSize) { // It is -1 where ptxas cannot tell.
      cubin.kernels[symbols[word(0)]].stackBytes = std::max(int(word(1)), 0);
    }
  }

  const char *image;
  const Elf64_Ehdr &header;
  std::span<const Elf64_Shdr> sections;
  std::vector<std::string> symbols;
  Cubin cubin{};
};

} // namespace

std::optional<Cubin> readCubin(const char *image) {
  if (std::memcmp(image, ELFMAG, SELFMAG) != 0)
    return std::nullopt;
  return Reader(image).run();
}

} // namespace mock
