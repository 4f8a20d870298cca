// The statements that end the program.

#include "runtime-shims/gpu/fortran/Arrays.h"

namespace davit::fortran {
extern "C" {

void _FortranAStopStatement(int32_t, bool, bool) { hardware::fail("the kernel executed STOP"); }
void _FortranAStopStatementText(const char *, size_t, bool, bool) {
  hardware::fail("the kernel executed STOP");
}
void _FortranAReportFatalUserError(const char *message, const char *, int32_t) {
  hardware::fail(message);
}

} // extern "C"
} // namespace davit::fortran
