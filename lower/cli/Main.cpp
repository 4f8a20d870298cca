// The entry point of `davit`, and the one place that turns errors into exit statuses.

#include "lower/cli/Commands.h"
#include "lower/cli/Options.h"
#include "lower/cli/Supervisor.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/WithColor.h>

#include <csignal>

namespace {

constexpr int failureStatus = 1;
constexpr int badCommandLineStatus = 2;

int fail(llvm::Error errors, int status) {
  llvm::handleAllErrors(std::move(errors), [&](const llvm::ErrorInfoBase &error) {
    // A broken pipe means that a reader such as `head` has stopped, which needs no message.
    if (error.convertToErrorCode() == std::errc::broken_pipe)
      status = 128 + SIGPIPE;
    else if (!error.message().empty())
      llvm::WithColor::error(llvm::errs(), "davit") << error.message() << '\n';
  });
  return status;
}

/// LLVM's code generator gives up on some valid IR, such as an intrinsic of another processor.
void stopAtFatalError(void * /*data*/, const char *reason, bool /*isCrash*/) {
  std::exit(fail(llvm::createStringError("LLVM cannot compile this: " + llvm::Twine(reason)),
                 failureStatus));
}

} // namespace

int main(int argc, const char **argv) {
  using namespace davit::cli;
  Supervisor::get();
  llvm::install_fatal_error_handler(stopAtFatalError);
  llvm::Expected<Options> options = parseOptions(llvm::ArrayRef(argv + 1, argv + argc));
  if (!options)
    return fail(options.takeError(), badCommandLineStatus);
  llvm::Expected<int> status = execute(*options);
  return status ? *status : fail(status.takeError(), failureStatus);
}
