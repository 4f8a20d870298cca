// A diagnostic holds only a file's name, a line and a column. The source line comes from the inputs
// that were read, or else from the file of that name, as for Fortran that came by way of MLIR.

#include "lower/cli/Report.h"

#include "lower/cli/Toolchain.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/MemoryBuffer.h>

namespace davit::cli {
namespace {

llvm::SourceMgr::DiagKind kindOf(Severity severity) {
  switch (severity) {
  case Severity::Error:
    return llvm::SourceMgr::DK_Error;
  case Severity::Warning:
    return llvm::SourceMgr::DK_Warning;
  case Severity::Note:
    return llvm::SourceMgr::DK_Note;
  }
  llvm_unreachable("unknown severity");
}

/// A longer line is machine-made, and showing it would bury the message.
constexpr size_t longestLineShown = 1000;

} // namespace

llvm::Error alreadyReported() { return llvm::createStringError(""); }

llvm::StringRef displayName(const Options &options, llvm::StringRef file) {
  for (const Input &input : options.inputs)
    if (input.kind == InputKind::Fortran && absolutePath(input.path) == file)
      return input.path;
  return file.empty() ? "davit" : file;
}

llvm::Expected<llvm::MemoryBufferRef> Reporter::read(const Input &input) {
  auto buffer = llvm::MemoryBuffer::getFileOrSTDIN(input.path);
  if (!buffer)
    return llvm::createStringError("cannot read '" + input.path +
                                   "': " + buffer.getError().message());
  llvm::MemoryBufferRef contents = **buffer;
  buffers[contents.getBufferIdentifier()] = sources.AddNewSourceBuffer(std::move(*buffer), {});
  return contents;
}

llvm::StringRef Reporter::sourceLine(llvm::StringRef file, unsigned line) {
  auto [entry, isNew] = buffers.try_emplace(file, 0);
  // A location may name anything, and reading a device or a pipe may never end.
  if (isNew && llvm::sys::fs::is_regular_file(file))
    if (auto buffer = llvm::MemoryBuffer::getFile(file))
      entry->second = sources.AddNewSourceBuffer(std::move(*buffer), {});
  if (!entry->second || !line)
    return {};
  const char *begin = sources.FindLocForLineAndColumn(entry->second, line, 1).getPointer();
  if (!begin)
    return {};
  llvm::StringRef rest(begin, sources.getMemoryBuffer(entry->second)->getBufferEnd() - begin);
  llvm::StringRef text = rest.split('\n').first.rtrim('\r');
  text.consume_front("\xEF\xBB\xBF");
  return text.size() <= longestLineShown ? text : "";
}

void Reporter::print(const Diagnostic &diagnostic) {
  llvm::StringRef text = sourceLine(diagnostic.file, diagnostic.line);
  int line = diagnostic.line ? int(diagnostic.line) : -1;
  int column = int(diagnostic.column) - 1;
  std::string place = displayName(options, diagnostic.file).str();
  // Given a column, SMDiagnostic prints a source line even if it is empty, so hide the column.
  if (text.empty() && diagnostic.line && diagnostic.column) {
    place += ":" + std::to_string(diagnostic.line) + ":" + std::to_string(diagnostic.column);
    line = -1;
  }
  llvm::SMDiagnostic(sources, {}, place, line, column, kindOf(diagnostic.severity),
                     diagnostic.message, text, {})
      .print(nullptr, llvm::errs());
}

llvm::Error Reporter::show(const Diagnostics &diagnostics) {
  for (const Diagnostic &diagnostic : diagnostics)
    print(diagnostic);
  return diagnostics.failed() ? alreadyReported() : llvm::Error::success();
}

void Reporter::showTimes() const {
  if (!options.time)
    return;
  auto show = [](llvm::StringRef phase, std::chrono::duration<double, std::milli> time) {
    llvm::errs() << llvm::format("%10.1f ms  ", time.count()) << phase << '\n';
  };
  for (const auto &[phase, time] : times)
    show(phase, time);
  show("total", Clock::now() - start);
}

} // namespace davit::cli
