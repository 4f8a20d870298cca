// Compares each ABI table with its implementation's mpi.h, through a C program made from the table.

#include "lower/mpi/Abi.h"

#include <doctest/doctest.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

using namespace davit::mpi;
namespace fs = llvm::sys::fs;

namespace {

/// Where `./dev test` installs an MPICH with the standard ABI.
std::string standardPrefix() {
  return llvm::sys::path::parent_path(fs::getMainExecutable(nullptr, nullptr)).str() +
         "/../mpi-abi";
}

void writeChecks(const Abi &abi, llvm::raw_ostream &c) {
  c << "#include <mpi.h>\n#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n"
       "#define CHECK(x) if (!(x)) failed = 1, puts(#x);\n"
       "int main(void) { int failed = 0;\n";
  for (const AbiConstant &constant : abi.constants) {
    if (!constant.symbol.empty())
      c << llvm::formatv("CHECK((void *)MPI_{0} == (void *)&{1})\n", constant.name,
                         constant.symbol);
    else
      c << llvm::formatv("CHECK((intptr_t)MPI_{0} == (int){1})\n", constant.name, constant.value);
  }
  for (const char *handle : {"Comm", "Request", "Datatype", "Op", "Errhandler"})
    c << llvm::formatv("CHECK(sizeof(MPI_{0}) == {1})\n", handle, abi.pointerHandles ? 8 : 4);
  c << llvm::formatv("CHECK(sizeof(MPI_Status) == {0} && _Alignof(MPI_Status) == {1})\n",
                     abi.status.bytes, abi.status.alignment);
  const char *fields[] = {"SOURCE", "TAG", "ERROR"};
  for (const auto [field, offset] : llvm::zip(fields, abi.status.offsets))
    c << llvm::formatv("CHECK(offsetof(MPI_Status, MPI_{0}) == {1})\n", field, offset);
  c << llvm::formatv("CHECK((MPI_VERSION >= 4) == {0})\n", abi.largeCounts ? 1 : 0);
  c << "CHECK(sizeof(MPI_Count) == 8 && sizeof(MPI_Aint) == 8)\n";

  // The standard ABI's table is complete, so this finds what the others leave out wrongly.
  for (const AbiConstant &constant : findAbi("abi")->constants)
    if (llvm::none_of(abi.constants, [&](const auto &own) { return own.name == constant.name; }))
      c << llvm::formatv("#ifdef MPI_{0}\nCHECK(!\"{0} is missing\")\n#endif\n", constant.name);
  c << "return failed; }\n";
}

void compare(llvm::StringRef implementation, llvm::StringRef compiler,
             const std::vector<std::string> &flags = {}) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(compiler);
  REQUIRE(path);
  llvm::SmallString<128> folder;
  REQUIRE(!fs::createUniqueDirectory("davit-test", folder));
  const std::string source = (folder + "/check.c").str(), program = (folder + "/check").str();
  {
    std::error_code error;
    llvm::raw_fd_ostream stream(source, error);
    writeChecks(*findAbi(implementation), stream);
  }
  std::vector<llvm::StringRef> words{*path, source, "-o", program};
  llvm::append_range(words, flags);
  CHECK_EQ(llvm::sys::ExecuteAndWait(*path, words), 0);
  CHECK_EQ(llvm::sys::ExecuteAndWait(program, {program}), 0);
  CHECK(!fs::remove_directories(folder));
}

} // namespace

TEST_CASE("the table for MPICH") { compare("mpich", "mpicc.mpich"); }

TEST_CASE("the table for Open MPI") { compare("openmpi", "mpicc.openmpi"); }

TEST_CASE("the table for the standard ABI" *
          doctest::skip(!fs::exists(standardPrefix() + "/include/mpi_abi.h"))) {
  const std::string prefix = standardPrefix();
  compare("abi", "cc",
          {"-DMPI_ABI", "-I" + prefix + "/include", "-L" + prefix + "/lib",
           "-Wl,-rpath," + prefix + "/lib", "-lmpi_abi"});
}
