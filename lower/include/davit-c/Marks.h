// Marks in C and C++ source code that clang compiles. docs/marked-ir.md is the manual.
//
//   DAVIT_REGION("omp.parallel omp.wsloop reduction(@add %0) omp.loop_nest %1 = 0 to %2 step 1",
//                &total, &i, count) {
//     total += i * i;
//   }
//
// Nothing defines these functions: the `davit` command or the pass plugin replaces their calls.

#ifndef DAVIT_C_MARKS_H
#define DAVIT_C_MARKS_H

/// A region whose body is the next statement. Takes the text, then its arguments. `break` and
/// `continue` go to the region's end, through the destructors and cleanups of its variables.
#define DAVIT_REGION(...) DAVIT_REGION_(DAVIT_UNIQUE_(davit_region_), __VA_ARGS__)

/// The two ends of a region, which `name` pairs. What follows the name in `DAVIT_END` is the value
/// that `omp.atomic.update` yields.
#define DAVIT_BEGIN(name, ...)                                                                     \
  int name = 0;                                                                                    \
  __davit_v1_begin(name, __VA_ARGS__)
#define DAVIT_END(...) __davit_v1_end(__VA_ARGS__)

/// Ops that have no body. Takes the text, then its arguments.
#define DAVIT_MARK(...) __davit_v1_mark(__VA_ARGS__)

/// These give the op's result. `type` is one of the words int, long, float, double and pointer.
#define DAVIT_MARK_RESULT(type, ...) __davit_v1_mark_##type(__VA_ARGS__)
#define DAVIT_END_RESULT(type, ...) __davit_v1_end_##type(__VA_ARGS__)

/// These give whether the thread has been cancelled, and so must go to the end of its region.
#define DAVIT_CANCELLED(...) DAVIT_MARK_RESULT(int, __VA_ARGS__)
#define DAVIT_END_CANCELLED(name) DAVIT_END_RESULT(int, name)

/// At file scope: recipes, mappers, `declare_target` declarations and module attributes.
#define DAVIT_DECLARE(text)                                                                        \
  static const char DAVIT_UNIQUE_(davit_declared_)[] __attribute__((section("davit.v1"), used)) =  \
      text

// The rest serves the macros above.

#define DAVIT_PASTE_(first, second) first##second
#define DAVIT_JOIN_(first, second) DAVIT_PASTE_(first, second)
#define DAVIT_UNIQUE_(prefix) DAVIT_JOIN_(prefix, __COUNTER__)

// The loop's step is the end mark. It jumps out, so that no branch leads back to the begin mark.
#define DAVIT_REGION_(name, ...)                                                                   \
  for (int name = 0;; __extension__({                                                              \
         __davit_v1_end(name);                                                                     \
         goto name;                                                                                \
       }))                                                                                         \
    if (0) {                                                                                       \
    name:                                                                                          \
      break;                                                                                       \
    } else                                                                                         \
      switch (__davit_v1_begin(name, __VA_ARGS__), 0)                                              \
      default:

#define DAVIT_FUNCTIONS_(type, suffix)                                                             \
  __attribute__((nothrow)) type __davit_v1_end##suffix(int, ...);                                  \
  __attribute__((nothrow)) type __davit_v1_mark##suffix(const char *, ...)

#ifdef __cplusplus
extern "C" {
#endif

__attribute__((nothrow)) void __davit_v1_begin(int, const char *, ...);
DAVIT_FUNCTIONS_(void, );
DAVIT_FUNCTIONS_(int, _int);
DAVIT_FUNCTIONS_(long, _long);
DAVIT_FUNCTIONS_(float, _float);
DAVIT_FUNCTIONS_(double, _double);
DAVIT_FUNCTIONS_(void *, _pointer);

#ifdef __cplusplus
}
#endif

// Without optimization clang does not say where a variable's lifetime starts. But it makes the
// stack slots in the order of the source, which shows the region that each is declared in.
DAVIT_DECLARE("module \"slots\" = \"ordered\"");

#endif
