// flang has turned each `loop` into another construct before it writes any MLIR, so only the source
// tells which they were. ir/import/flang/LoopIndices.cpp says why that matters.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/SourceMgr.h>

namespace davit::hlfir {
namespace {

/// Strips the outer constructs from a combined directive's name, which must have no blanks.
StringRef fromLoopConstruct(StringRef name) {
  for (const StringRef outer : {"target", "teams", "parallel", "master", "masked"})
    name.consume_front(outer);
  return name;
}

/// Whether the text, which is not preprocessed, plainly starts a directive other than `loop`.
bool isOtherDirective(StringRef text) {
  // Enough for the longest name, even if it is continued on further lines.
  constexpr size_t length = 200;
  std::string start = llvm::join(llvm::split(text.take_front(length).lower(), "!$omp"), "");
  llvm::erase_if(start, [](char c) { return llvm::isSpace(c) || c == '&'; });
  return startsWithAny(fromLoopConstruct(start), {"do", "simd", "distribute", "taskloop"});
}

} // namespace

bool mayHaveLoopDirectives(Hlfir &hlfir) {
  llvm::SourceMgr sources;
  llvm::StringMap<unsigned> buffers;
  const auto textAt = [&](Location place) -> StringRef {
    const auto [entry, isNew] = buffers.try_emplace(place.file.str(), 0);
    if (std::string found; isNew)
      entry->second = sources.AddIncludeFile(entry->first().str(), {}, found);
    if (!entry->second)
      return {};
    const char *start =
        sources.FindLocForLineAndColumn(entry->second, place.line, place.column).getPointer();
    return {start,
            start ? size_t(sources.getMemoryBuffer(entry->second)->getBufferEnd() - start) : 0};
  };
  return llvm::any_of(hlfir.opsNamed("omp.loop_nest"),
                      [&](const FirOp &op) { return !isOtherDirective(textAt(hlfir.place(op))); });
}

std::map<SourceLine, Directive> findLoopDirectives(Prescanned &source) {
  std::map<SourceLine, Directive> loops;
  for (const Directive &directive : source.directives())
    if (const std::string head = directive.head(); fromLoopConstruct(head).starts_with("loop"))
      loops.emplace(source.lineOf(directive), directive);
  return loops;
}

} // namespace davit::hlfir
