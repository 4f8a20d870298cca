// Blanks mean nothing in fixed form, so statements are matched with their blanks removed. That
// takes `module procedure p` for a module named `procedurep`, which is harmless while nothing uses
// such a module.

#include "lower/cli/FortranModules.h"

#include "ir/import/flang/hlfir/Prescanned.h"

#include <llvm/ADT/StringMap.h>

namespace davit::cli {
namespace {

using llvm::StringRef;

bool isName(StringRef text) {
  return !text.empty() && llvm::isAlpha(text.front()) &&
         llvm::all_of(text, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '$'; });
}

void scanStatement(StringRef statement, FortranModules &file) {
  statement = statement.drop_while(llvm::isDigit);
  if (statement.consume_front("module")) {
    if (isName(statement))
      file.defined.push_back(statement.str());
  } else if (statement.consume_front("submodule(")) {
    auto [parent, name] = statement.split(')');
    if (!isName(name))
      return;
    file.used.push_back(parent.str());
    file.defined.push_back((parent.split(':').first + ":" + name).str());
  } else if (statement.consume_front("use")) {
    statement.consume_front(",non_intrinsic");
    statement.consume_front("::");
    if (StringRef name = statement.split(',').first; isName(name))
      file.used.push_back(name.str());
  }
}

/// For each file, the other files that define a module that it uses.
llvm::Expected<FileLists> findNeeds(llvm::ArrayRef<FortranModules> files) {
  llvm::StringMap<llvm::SmallVector<size_t, 1>> definers;
  for (auto [index, file] : llvm::enumerate(files))
    for (const std::string &name : file.defined)
      definers[name].push_back(index);

  FileLists needs(files.size());
  for (auto [index, file] : llvm::enumerate(files)) {
    for (const std::string &name : file.used) {
      llvm::ArrayRef<size_t> found = definers[name];
      if (!found.empty() && found.front() != found.back())
        return llvm::createStringError("both '" + files[found.front()].path + "' and '" +
                                       files[found.back()].path + "' define module '" + name + "'");
      if (!found.empty() && found.front() != index)
        needs[index].push_back(found.front());
    }
  }
  return needs;
}

/// Names a cycle. Each file that is not `done` needs another such file, so following needs ends in
/// one.
llvm::Error describeCycle(llvm::ArrayRef<FortranModules> files,
                          llvm::ArrayRef<std::vector<size_t>> needs,
                          const std::vector<bool> &done) {
  std::vector<size_t> trail;
  size_t next = llvm::find(done, false) - done.begin();
  while (!llvm::is_contained(trail, next)) {
    trail.push_back(next);
    next = *llvm::find_if(needs[next], [&](size_t other) { return !done[other]; });
  }
  std::string message = "these files use each other's modules in a cycle: ";
  for (size_t index : llvm::make_range(llvm::find(trail, next), trail.end()))
    message += files[index].path + " -> ";
  return llvm::createStringError(message + files[next].path);
}

} // namespace

FortranModules scanModules(StringRef path, StringRef prescanned) {
  FortranModules file{path.str(), {}, {}};
  for (const std::string &statement : hlfir::splitStatements(prescanned))
    scanStatement(statement, file);
  return file;
}

llvm::Expected<FileLists> orderByModules(llvm::ArrayRef<FortranModules> files) {
  llvm::Expected<FileLists> needs = findNeeds(files);
  if (!needs)
    return needs.takeError();

  FileLists waves;
  std::vector<bool> done(files.size());
  auto isDone = [&](size_t index) -> bool { return done[index]; };
  while (llvm::is_contained(done, false)) {
    std::vector<size_t> &wave = waves.emplace_back();
    for (size_t index = 0; index < files.size(); ++index)
      if (!done[index] && llvm::all_of((*needs)[index], isDone))
        wave.push_back(index);
    if (wave.empty())
      return describeCycle(files, *needs, done);
    for (size_t index : wave)
      done[index] = true;
  }
  return waves;
}

} // namespace davit::cli
