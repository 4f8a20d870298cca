// The statements that end the program.

#include "runtime-shims/gpu/fortran/Sender.h"

namespace davit::fortran {
namespace {

/// The host ends the process. A trap would have libomptarget abort it first, with another status.
[[noreturn, gnu::noinline]] void stop(const Item &item, const char *text) {
  {
    Channel &channel = *__davit_stop_channel();
    Sender sender(beginStatement(channel), channel);
    sender.add(item, text);
    sender.endStatement();
  }
  constexpr uint32_t longestPause = 1000000; // nanoseconds
  for (;;)
    hardware::awaitHost(longestPause);
}

} // namespace

extern "C" {

void _FortranAStopStatement(int32_t code, bool isError, bool isQuiet) {
  stop({.kind = Item::Stop, .isErrorStop = isError, .isQuiet = isQuiet, .number = code}, nullptr);
}

void _FortranAStopStatementText(const char *text, size_t length, bool isError, bool isQuiet) {
  stop({.kind = Item::StopWithText, .isErrorStop = isError, .isQuiet = isQuiet, .count = length},
       text);
}

void _FortranAReportFatalUserError(const char *message, const char *, int32_t) {
  hardware::fail(message);
}

} // extern "C"
} // namespace davit::fortran
