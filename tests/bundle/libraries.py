"""The shared libraries that a GPU bundle brings along."""

import re
from pathlib import Path

from harness import tools

# These belong to the dynamic loader of the machine that runs the bundle.
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.")
# LLVM links a theorem prover and, through libxml2, Unicode's tables. libomptarget uses neither, and
# they would be a quarter of the archive.
UNUSED = re.compile(r"lib/lib(z3|icudata)\.so\.")


def loaded_by(executables):
    """The shared libraries that the executables load, by their names in the archive."""
    listing = tools.run("ldd", *executables).stdout
    return {f"lib/{name}": Path(path)
            for name, path in sorted(re.findall(r"(\S+) => (/.*) \(0x", listing))
            if not GLIBC.match(name)}


def names_only(library, output):
    """Makes a library that satisfies the loader in place of one that is never used."""
    listing = tools.run(tools.LLVM_TOOLS / "llvm-nm", "--dynamic", "--defined-only",
                        "--just-symbol-name", library).expect_success().stdout
    tools.run(tools.LLVM_TOOLS / "clang", "-shared", "-nostdlib", f"-Wl,-soname,{output.name}",
              "-x", "c", "-", "-o", output,
              stdin="".join(f"char {name};\n" for name in listing.split())).expect_success()
    return output


def gather(executables, folder):
    """Returns the libraries that every bundle has, and the others. Some are made in `folder`."""
    # What the first program loads is the same for any choice of cases, so it can be cached.
    common = {name: path for name, path in loaded_by(executables[:1]).items()
              if not UNUSED.match(name)}
    others = {name: names_only(path, folder / Path(name).name) if UNUSED.match(name) else path
              for name, path in loaded_by(executables).items() if name not in common}
    return common, others
