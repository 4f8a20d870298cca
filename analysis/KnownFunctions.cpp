#include "analysis/KnownFunctions.h"

#include <llvm/ADT/STLExtras.h>

namespace davit {
namespace {

using llvm::is_contained;
using llvm::StringLiteral;
using llvm::StringRef;

// Each of the next three lists stands for its `float` forms too.
constexpr StringLiteral pureRealMath[] = {
    "acos",   "acosh",     "asin",      "asinh", "atan",      "atan2",  "atanh", "cbrt",
    "ceil",   "copysign",  "cos",       "cosh",  "erf",       "erfc",   "exp",   "exp10",
    "exp2",   "expm1",     "fabs",      "fdim",  "floor",     "fma",    "fmax",  "fmin",
    "fmod",   "hypot",     "ilogb",     "j0",    "j1",        "jn",     "ldexp", "lgamma",
    "llrint", "llround",   "log",       "log10", "log1p",     "log2",   "logb",  "lrint",
    "lround", "nearbyint", "nextafter", "pow",   "remainder", "rint",   "round", "scalbn",
    "sin",    "sinh",      "sqrt",      "tan",   "tanh",      "tgamma", "trunc", "y0",
    "y1",     "yn"};
constexpr StringLiteral realMathWithOutput[] = {"frexp", "modf", "remquo", "sincos"};
constexpr StringLiteral complexMath[] = {"cabs",  "cacos",  "cacosh", "carg",  "casin", "casinh",
                                         "catan", "catanh", "ccos",   "ccosh", "cexp",  "clog",
                                         "cpow",  "csin",   "csinh",  "csqrt", "ctan",  "ctanh"};

constexpr StringLiteral cLibrary[] = {"abort",   "free",   "malloc", "memcmp", "memcpy",
                                      "memmove", "memset", "printf", "puts"};
constexpr StringLiteral libatomic[] = {"__atomic_load", "__atomic_store", "__atomic_exchange",
                                       "__atomic_compare_exchange"};

// These change nothing, so every thread of a GPU may call them in team-level code. Queries of the
// team's settings are left out, because only thread 0 knows those before the first barrier.
// clang-format off
constexpr StringLiteral queries[] = {
    "omp_get_thread_num", "omp_get_num_threads", "omp_get_team_num", "omp_get_num_teams",
    "omp_get_level", "omp_get_active_level", "omp_in_parallel", "omp_get_team_size",
    "omp_get_ancestor_thread_num", "omp_is_initial_device", "omp_get_device_num",
    "omp_get_num_devices", "omp_get_initial_device", "__kmpc_global_thread_num",
    "__kmpc_bound_thread_num", "__kmpc_bound_num_threads", "__davit_shuffle_down"};
// The functions of the compilers' own runtimes that only read, by the starts of their names.
constexpr StringLiteral readingPrefixes[] = {
    "__mulsc3", "__muldc3", "__divsc3", "__divdc3", "_FortranAcpow", "_FortranAzpow",
    "_FortranAMod", "_FortranAScale", "_FortranAExponent", "_FortranAPointerIs",
    "_FortranAIsContiguous", "_FortranANorm2_", "_FortranAIndex1", "_FortranAScan1",
    "_FortranAVerify1", "_FortranACharacterCompareScalar", "_FortranASize", "_FortranALboundDim",
    "_FortranAIsAssumedSize", "_FortranAFraction", "_FortranASetExponent", "_FortranASpacing",
    "_FortranARRSpacing"};

// OpenMP's routines, after their `omp_`.
constexpr StringLiteral routinesWithoutParameters[] = {
    "get_active_level", "get_cancellation", "get_default_allocator", "get_default_device",
    "get_device_num", "get_dynamic", "get_initial_device", "get_level", "get_max_active_levels",
    "get_max_task_priority", "get_max_teams", "get_max_threads", "get_nested", "get_num_devices",
    "get_num_places", "get_num_procs", "get_num_teams", "get_num_threads",
    "get_partition_num_places", "get_place_num", "get_proc_bind", "get_supported_active_levels",
    "get_team_num", "get_teams_thread_limit", "get_thread_limit", "get_thread_num", "get_wtick",
    "get_wtime", "in_explicit_task", "in_final", "in_parallel", "is_initial_device"};
constexpr StringLiteral routinesWithParameters[] = {
    "aligned_alloc", "aligned_calloc", "alloc", "calloc", "capture_affinity", "control_tool",
    "destroy_allocator", "destroy_lock", "destroy_nest_lock", "display_affinity", "display_env",
    "free", "fulfill_event", "get_affinity_format", "get_ancestor_thread_num",
    "get_device_from_uid", "get_interop_int", "get_interop_name", "get_interop_ptr",
    "get_interop_rc_desc", "get_interop_str", "get_interop_type_desc", "get_mapped_ptr",
    "get_num_interop_properties", "get_partition_place_nums", "get_place_num_procs",
    "get_place_proc_ids", "get_schedule", "get_team_size", "get_uid_from_device",
    "init_allocator", "init_lock", "init_lock_with_hint", "init_nest_lock",
    "init_nest_lock_with_hint", "pause_resource", "pause_resource_all", "realloc",
    "set_affinity_format", "set_default_allocator", "set_default_device", "set_dynamic",
    "set_lock", "set_max_active_levels", "set_nest_lock", "set_nested", "set_num_teams",
    "set_num_threads", "set_schedule", "set_teams_thread_limit", "target_alloc",
    "target_associate_ptr", "target_disassociate_ptr", "target_free", "target_is_accessible",
    "target_is_present", "target_memcpy", "target_memcpy_async", "target_memcpy_rect",
    "target_memcpy_rect_async", "target_memset", "target_memset_async", "test_lock",
    "test_nest_lock", "unset_lock", "unset_nest_lock"};
// clang-format on

// LLVM's intrinsics beside those named after real math, by the first word of their names. Its GPU
// back end ends the process on many of the others.
constexpr StringLiteral arithmeticIntrinsics[] = {
    "abs",    "arithmetic", "bitreverse", "bswap",      "canonicalize", "clmul",   "convert",
    "ctlz",   "ctpop",      "cttz",       "fmuladd",    "fptosi",       "fptoui",  "fshl",
    "fshr",   "is",         "maximum",    "maximumnum", "maxnum",       "minimum", "minimumnum",
    "minnum", "powi",       "roundeven",  "sadd",       "scmp",         "smax",    "smin",
    "smul",   "sshl",       "ssub",       "stepvector", "uadd",         "ucmp",    "umax",
    "umin",   "umul",       "ushl",       "usub",       "vector"};
constexpr StringLiteral machineIntrinsics[] = {
    "debugtrap",         "nvvm",         "prefetch",  "ptrmask", "readcyclecounter",
    "readsteadycounter", "stackrestore", "stacksave", "trap",    "ubsantrap"};
constexpr StringLiteral writingIntrinsics[] = {"masked",  "memcpy", "memmove", "memset",
                                               "va_copy", "va_end", "va_start"};
constexpr StringLiteral maskedLoads[] = {"masked.load", "masked.gather", "masked.expandload"};
constexpr StringLiteral hintIntrinsics[] = {
    "annotation", "assume",     "dbg", "donothing",  "expect", "fake",  "invariant", "launder",
    "lifetime",   "objectsize", "ptr", "sideeffect", "ssa",    "strip", "var"};

template <class List> bool hasEitherPrecision(const List &list, StringRef name) {
  return is_contained(list, name) || (name.consume_back("f") && is_contained(list, name));
}

template <class List> bool startsWithAny(StringRef name, const List &prefixes) {
  return llvm::any_of(prefixes, [name](StringRef prefix) { return name.starts_with(prefix); });
}

/// Fortran callers without an interface add an underscore to the name.
template <class List> bool isRoutineIn(const List &list, StringRef name) {
  name.consume_back("_");
  return name.consume_front("omp_") && is_contained(list, name);
}

} // namespace

EffectSet libraryEffects(StringRef name) {
  if (name.starts_with("llvm."))
    return intrinsicEffects(name);
  // The host calls a routine through a helper whose name ends in the routine's.
  if (const StringRef rest = name.substr(name.find("omp_"));
      name.starts_with("__davit_") && isOpenMpRoutine(rest))
    name = rest;
  if (hasEitherPrecision(pureRealMath, name) || hasEitherPrecision(complexMath, name))
    return {};
  if (is_contained(queries, name.starts_with("omp_") ? name.rtrim('_') : name))
    return Effect::CallsRuntime;
  if (name == "memcmp" || startsWithAny(name, readingPrefixes))
    return Effect::Reads;
  if (isRealMathFunction(name) || isRedirectedFunction(name))
    return isLibatomicFunction(name) ? atomicEffects : memoryEffects;
  const EffectSet ofRuntime = atomicEffects | Effect::CallsBack;
  if (name.starts_with("_FortranA"))
    return ofRuntime;
  if (isOpenMpRoutine(name) || name.starts_with("__kmpc_") || name.starts_with("__davit_"))
    return ofRuntime | (name == "__kmpc_flush" ? Effect::Fences : Effect::CallsRuntime);
  return Effect::CallsUnknown;
}

EffectSet intrinsicEffects(StringRef name) {
  name.consume_front("llvm.");
  const StringRef family = name.split('.').first;
  if (startsWithAny(name, maskedLoads))
    return Effect::Reads;
  if (is_contained(writingIntrinsics, family) || !isGpuIntrinsic(name))
    return memoryEffects;
  if (family == "nvvm") // these include the barriers
    return {Effect::Reads, Effect::Synchronizes};
  return is_contained(machineIntrinsics, family) ? Effect::Reads : EffectSet();
}

bool isOpenMpRoutine(StringRef name) {
  return isRoutineIn(routinesWithoutParameters, name) || isRoutineWithParameters(name);
}

bool isRoutineWithParameters(StringRef name) { return isRoutineIn(routinesWithParameters, name); }

bool isRealMathFunction(StringRef name) {
  return hasEitherPrecision(pureRealMath, name) || hasEitherPrecision(realMathWithOutput, name);
}

bool isLibatomicFunction(StringRef name) { return is_contained(libatomic, name); }

bool isRedirectedFunction(StringRef name) {
  return is_contained(cLibrary, name) || isLibatomicFunction(name);
}

bool isGpuIntrinsic(StringRef name) {
  name.consume_front("llvm.");
  const StringRef family = name.split('.').first;
  return isRealMathFunction(family) || is_contained(arithmeticIntrinsics, family) ||
         is_contained(machineIntrinsics, family) || is_contained(writingIntrinsics, family) ||
         is_contained(hintIntrinsics, family) || name == "get.rounding" ||
         name == "experimental.noalias.scope.decl";
}

} // namespace davit
