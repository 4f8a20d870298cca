// When flang meets valid Fortran that it cannot compile, it names a place in MLIR's notation and a
// line of its own source, and aborts. When it crashes it names no place at all, and for many
// directives it names the statement before. Then the directive at fault is found by bisection:
// flang is run again on the source with only its first so many directives.

#include "ir/import/Source.h"
#include "lower/cli/Flang.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/Support/Regex.h>

namespace davit::cli {
namespace {

using namespace davit::hlfir;

/// Whether flang died without an error of its own. A stack that overflows leaves no message.
bool hasCrashed(StringRef messages) {
  return messages.empty() || messages.contains("LLVM ERROR") || messages.contains("PLEASE submit");
}

/// The errors that have the form `error: loc("file":3:7): text`.
Diagnostics locatedErrors(StringRef messages) {
  const llvm::Regex located(R"re(^(error: )?loc\([^"]*"(([^"\]|\\.)*)":([0-9]+):([0-9]+).*)re");
  Diagnostics errors;
  for (const StringRef line : llvm::split(messages, '\n')) {
    llvm::SmallVector<StringRef> parts;
    if (!line.contains("error: ") || !located.match(line, &parts))
      continue;
    StringRef text = StringRef(parts[5].end(), line.end() - parts[5].end()).split("): ").second;
    text.consume_front("error: ");
    const auto [origin, missing] = text.split("not yet implemented: ");
    // What one of its passes has not implemented does not stop flang.
    if (origin.empty())
      continue;
    const StringRef quoted(parts[2].begin() - 1, parts[2].size() + 2);
    importer::Source source(quoted);
    Diagnostic error{Severity::Error, importer::Cursor(source, quoted).string(), 0, 0,
                     ("flang 22 cannot compile this: " + (missing.empty() ? text : missing)).str()};
    llvm::to_integer(parts[4], error.line);
    llvm::to_integer(parts[5], error.column);
    errors.add(std::move(error));
  }
  return errors;
}

/// Whether a directive with that head opens the construct `name`, and not one whose name is longer.
bool opens(StringRef head, StringRef name) {
  constexpr StringRef words[] = {"data",   "distribute", "do",        "enter",    "exit", "group",
                                 "loop",   "mas",        "parallel",  "sections", "simd", "teams",
                                 "update", "wait",       "workshare", "yield"};
  return head.consume_front(name) && (name == "atomic" || !startsWithAny(head, words));
}

/// The source with only its first `count` directives, and the `end` directives of those.
std::string withFirstDirectives(Prescanned source, size_t count) {
  std::vector<std::pair<std::string, bool>> open;
  for (const auto [index, directive] : llvm::enumerate(source.directives())) {
    const std::string head = directive.head();
    bool isKept = index < count;
    if (StringRef name = head; name.consume_front("end")) {
      if (!name.consume_back("nowait"))
        name.consume_back("copyprivate");
      while (!open.empty() && !opens(open.back().first, name))
        open.pop_back();
      if (!open.empty()) {
        isKept = open.back().second;
        open.pop_back();
      }
    } else {
      open.emplace_back(head, isKept);
    }
    if (!isKept)
      directive.text.clear();
  }
  return source.edited();
}

/// The first directive with which flang `fails`; nothing if it fails without any.
std::optional<SourceLine> findCulprit(const Flang &flang, Prescanned &source,
                                      llvm::function_ref<bool(StringRef messages)> fails) {
  const auto counts = llvm::to_vector(llvm::seq<size_t>(source.directives().size()));
  const auto passes = [&](size_t count) {
    const FlangRun run = flang.translatePreprocessed(withFirstDirectives(source, count));
    return run.text || !fails(run.messages);
  };
  const size_t needed = llvm::partition_point(counts, passes) - counts.begin();
  if (needed == 0)
    return std::nullopt;
  return source.lineOf(source.directives()[needed - 1]);
}

Diagnostic locateCrash(const Flang &flang, const Input &input, Prescanned &source) {
  if (const auto place = findCulprit(flang, source, hasCrashed))
    return {Severity::Error, place->first, place->second, 0,
            "flang 22 crashes on this directive, or on the code in its region"};
  return {Severity::Error, input.path, 0, 0,
          "flang 22 crashes on this file, even without its OpenMP directives"};
}

Diagnostic moveToDirective(const Flang &flang, Prescanned &source, const Diagnostic &error) {
  const SourceLine named = sourceLine(error.file, error.line);
  if (llvm::any_of(source.directives(),
                   [&](const Directive &directive) { return source.lineOf(directive) == named; }))
    return error;
  const auto place = findCulprit(flang, source, [&](StringRef messages) {
    return llvm::any_of(locatedErrors(messages),
                        [&](const Diagnostic &other) { return other.message == error.message; });
  });
  return place ? Diagnostic{Severity::Error, place->first, place->second, 0, error.message} : error;
}

} // namespace

Diagnostics explainFailure(std::string &messages, const Flang &flang, const Input &input,
                           const std::string &source) {
  Prescanned prescanned(source);
  Diagnostics errors;
  for (const Diagnostic &error : locatedErrors(messages))
    errors.add(errors.empty() ? moveToDirective(flang, prescanned, error) : error);
  if (errors.empty() && hasCrashed(messages))
    errors.add(locateCrash(flang, input, prescanned));
  if (!errors.empty())
    messages = frontEndWarnings(messages).str();
  return errors;
}

} // namespace davit::cli
