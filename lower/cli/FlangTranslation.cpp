// One run of flang leaves both its first MLIR and its last, and for most files that is all. If the
// first shows one of flang's faults, the source or the HLFIR is mended, and flang runs on that.

#include "ir/import/flang/hlfir/Mends.h"
#include "lower/cli/Flang.h"

namespace davit::cli {
namespace {

using namespace davit::hlfir;

class Translator {
public:
  Translator(const Flang &flang, const Input &input) : flang(flang), input(input) {}

  Translation translate();

private:
  void adopt(FlangRun next);
  void translateSource();
  void mendSource();
  void runHlfirMends();

  Flang flang;
  const Input &input;
  FlangRun run;
  /// The HLFIR of `run`. It has no ops if flang left none.
  std::optional<Hlfir> hlfir;
  std::optional<Prescanned> preprocessed;
  /// Runs the preprocessor on its first call.
  const std::function<Prescanned &()> source = [this]() -> Prescanned & {
    return preprocessed ? *preprocessed
                        : preprocessed.emplace(flang.preprocess().text.value_or(""));
  };
  Translation result;
};

void Translator::adopt(FlangRun next) {
  // The warnings of the first run have the columns of the file as it was written.
  if (run.text && next.text)
    next.messages = std::move(run.messages);
  run = std::move(next);
  hlfir.emplace(StringRef(run.hlfir).contains("\"omp.") ? StringRef(run.hlfir) : "");
}

void Translator::translateSource() {
  adopt(flang.translatePreprocessed(source().edited()));
  if (!run.text && hideOtherClauses(source(), run.messages))
    adopt(flang.translatePreprocessed(source().edited()));
}

void Translator::mendSource() {
  std::string translated;
  if (run.hlfir.empty()) {
    const bool isStaging = mendRefusedSource(source(), run.messages);
    if (isStaging)
      flang.privatizeOnTarget();
    if (isStaging || source().isEdited())
      translateSource();
    translated = source().edited();
  } else {
    mendAcceptedSource(*hlfir, source);
  }
  associateMappedItems(*hlfir, source);
  if (preprocessed && source().isEdited() && source().edited() != translated)
    translateSource();
}

void Translator::runHlfirMends() {
  std::string mended;
  mendHlfir(hlfir, mended, source, flang.isForGpu(), result.diagnostics);
  if (const auto &error = hlfir->error())
    return result.diagnostics.add({Severity::Error, nameOfMlir(input), 0, 0, error->message});
  if (!mended.empty())
    adopt(flang.translateHlfir(mended));
}

Translation Translator::translate() {
  adopt(flang.translate());
  const bool hasLoops = run.hlfir.empty() || mayHaveLoopDirectives(*hlfir);
  mendSource();
  runHlfirMends();
  if (!run.text)
    result.diagnostics.append(explainFailure(run.messages, flang, input, source().edited()));
  else if (hasLoops)
    result.loopDirectives = findLoopDirectives(source());
  if (!result.diagnostics.failed())
    result.mlir = std::move(run.text);
  result.messages = std::move(run.messages);
  return std::move(result);
}

} // namespace

std::string nameOfMlir(const Input &input) { return "<flang's MLIR for " + input.path + ">"; }

Translation translateAndMend(const Flang &flang, const Input &input) {
  return Translator(flang, input).translate();
}

} // namespace davit::cli
