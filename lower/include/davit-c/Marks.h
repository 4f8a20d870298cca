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
#define DAVIT_REGION(...) DAVIT_REGION_(DAVIT_JOIN_(davit_region_, __LINE__), __VA_ARGS__)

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
#define DAVIT_DECLARE(text) DAVIT_DECLARE_(DAVIT_JOIN_(davit_declared_, __COUNTER__), text)

// The rest serves the macros above.

#define DAVIT_PASTE_(first, second) first##second
#define DAVIT_JOIN_(first, second) DAVIT_PASTE_(first, second)
#define DAVIT_DECLARE_(name, text)                                                                 \
  static const char name[] __attribute__((section("davit.v1"), used)) = text

// The loop's step is the end mark. All control flow here is straight, and the id has no cleanup
// since the switch jumps over its declaration. Any code between constructs could cost a kernel its
// mode.
// clang-format off
#define DAVIT_REGION_(name, ...)                                                                   \
  switch (0)                                                                                       \
    for (int name;; __extension__({                                                                \
           __davit_v1_end(name);                                                                   \
           _Pragma("clang diagnostic push") _Pragma("clang diagnostic ignored \"-Wgcc-compat\"")   \
           break;                                                                                  \
           _Pragma("clang diagnostic pop")                                                         \
         }))                                                                                       \
    default:                                                                                       \
      switch (name = 0, __davit_v1_begin(name, __VA_ARGS__), 0)                                    \
      default:
// clang-format on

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
DAVIT_DECLARE_(davit_slots_are_ordered, "module \"slots\" = \"ordered\"");

#endif
