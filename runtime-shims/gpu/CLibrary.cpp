// The few functions of the C library that a kernel may call, math aside.
//
// The device link step redirects a call of NAME to `__davit_NAME`. Under their usual names, these
// would shadow the platform's functions that they call.

#include "runtime-shims/gpu/State.h"

#include <stdarg.h>

namespace davit::device {
extern "C" {

// A GPU's `vprintf` takes the arguments as one packed buffer, and so does its `va_list`.
int vprintf(const char *format, va_list arguments);

int __davit_printf(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int result = vprintf(format, arguments);
  va_end(arguments);
  return result;
}

int __davit_puts(const char *text) { return __davit_printf("%s\n", text); }
void __davit_abort() { hardware::fail("the kernel called abort"); }

/// The `error` directive.
void __kmpc_error(const Location *, int32_t severity, const char *message) {
  constexpr int32_t warning = 1;
  if (severity != warning)
    hardware::fail(message);
  __davit_printf("OMP: Warning: %s\n", message);
}

void *__davit_memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}

void *__davit_memmove(void *to, const void *from, size_t bytes) {
  return __builtin_memmove(to, from, bytes);
}

void *__davit_memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

int __davit_memcmp(const unsigned char *left, const unsigned char *right, size_t bytes) {
  for (size_t i = 0; i < bytes; ++i)
    if (left[i] != right[i])
      return left[i] - right[i];
  return 0;
}

} // extern "C"
} // namespace davit::device
