// The terms in which Davit says what code may do. The scanner of Davit's IR (EffectAnalysis.h,
// AddressUses.h) and that of LLVM's (lower/core/InstructionEffects.h) both answer in them.

#pragma once

#include <cstdint>
#include <initializer_list>

namespace davit {

/// A set of the cases of an enum.
template <typename Enum> class EnumSet {
public:
  constexpr EnumSet() = default;
  constexpr EnumSet(Enum one) : bits(1U << unsigned(one)) {}
  constexpr EnumSet(std::initializer_list<Enum> several) {
    for (const Enum one : several)
      *this |= one;
  }

  constexpr bool empty() const { return bits == 0; }
  constexpr bool hasAny(EnumSet others) const { return (bits & others.bits) != 0; }
  constexpr EnumSet &operator|=(EnumSet others) { return bits |= others.bits, *this; }
  constexpr void addIf(bool condition, EnumSet others) { bits |= condition ? others.bits : 0; }
  constexpr EnumSet operator|(EnumSet others) const { return others |= *this; }
  constexpr EnumSet without(EnumSet others) const {
    return others.bits = bits & ~others.bits, others;
  }
  bool operator==(const EnumSet &) const = default;

private:
  uint32_t bits = 0;
};

/// What running some code does, as the thread that runs it and that thread's team see it. To them a
/// `parallel` is one step, which reads, writes, synchronizes and forks, whatever its body does.
enum class Effect : uint8_t {
  Reads,          ///< Reads memory other than the code's own stack slots.
  Writes,         ///< Writes such memory, or otherwise must not be run twice in place of once.
  Synchronizes,   ///< May pass data to or from another thread: an atomic, a lock, a barrier.
  Fences,         ///< Has a `flush` or a fence, after which plain loads see other threads' stores.
  NeedsTeam,      ///< Shares work among the team, or waits for it or for a taskgroup.
  MakesTasks,     ///< Makes a task that may be deferred.
  Forks,          ///< Starts a parallel region.
  Offloads,       ///< Starts a target region or a league of teams.
  CancelsTeam,    ///< Has a `cancel parallel`.
  JoinsReduction, ///< Has an `in_reduction` clause.
  RunsConstruct,  ///< Has any OpenMP directive.
  CallsRuntime,   ///< Calls an OpenMP routine, so it can tell in which team or task it runs.

  // These three follow from the effects inside a construct, or from its clauses.
  ForksWithTasks, ///< Starts a parallel region that may make tasks.
  ShrinksTeam,    ///< Starts a parallel region that may have fewer threads than an earlier one.
  JoinsFromTask,  ///< Makes a task whose own body has `JoinsReduction`.

  // Code that Davit cannot see. It may have any other effect.
  CallsUnknown, ///< Calls through a pointer, into another file, or a weak definition.
  RunsHostCode, ///< Runs a `host` op that declares no narrower effects.
  CallsBack,    ///< Calls a runtime that may run code of the program: a task, a finalizer.
};
using EffectSet = EnumSet<Effect>;

inline constexpr EffectSet memoryEffects{Effect::Reads, Effect::Writes};
/// Even an atomic load counts as a write: threads that each repeated it could get different values.
inline constexpr EffectSet atomicEffects = memoryEffects | Effect::Synchronizes;
inline constexpr EffectSet foreignCode{Effect::CallsUnknown, Effect::RunsHostCode};
inline constexpr EffectSet unseenCode = foreignCode | Effect::CallsBack;

/// Whether code with the effects `found` may have one of `wanted`, in what was seen or elsewhere.
constexpr bool mayHave(EffectSet found, EffectSet wanted) {
  return found.hasAny(wanted | unseenCode);
}

/// What code does with the address of one object, and with the addresses derived from it.
enum class AddressUse : uint8_t {
  Read,
  Written,
  Atomic,  ///< Read or written atomically.
  Escapes, ///< Goes where it cannot be followed, so any of the other uses may follow.
  Yielded, ///< Is the result of a region.

  // Only GPU code needs these, since no thread there can reach another thread's stack.
  WrittenByOne, ///< Written by a call, an atomic, or a store that may also write another object.
  Forked,       ///< Passed to the threads of a parallel region.
};
using AddressUseSet = EnumSet<AddressUse>;

} // namespace davit
