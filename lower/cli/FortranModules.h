// Orders Fortran files so that each comes after those whose modules it uses.

#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace davit::cli {

/// The modules of one file. A submodule is named `ancestor:name`.
struct FortranModules {
  std::string path;
  std::vector<std::string> defined;
  std::vector<std::string> used;
};

/// Lists of indices of files.
using FileLists = std::vector<std::vector<size_t>>;

/// Reads the module, submodule and use statements of a source as flang's prescanner leaves it:
/// preprocessed, in lower case and without comments.
FortranModules scanModules(llvm::StringRef path, llvm::StringRef prescanned);

/// Groups the indices of `files` into waves. A file needs only modules of earlier waves.
llvm::Expected<FileLists> orderByModules(llvm::ArrayRef<FortranModules> files);

} // namespace davit::cli
