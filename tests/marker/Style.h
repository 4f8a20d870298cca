// The ways in which compilers that write marks differ.

#pragma once

#include <davit/IR.h>

#include <llvm/Support/xxhash.h>

namespace davit::marker {

/// How a stack slot comes to belong to its region.
enum class Slots : uint8_t {
  InPlace,  ///< Its `alloca` stands there.
  Recorded, ///< It is hoisted, and <davit/Marks.h> declares it.
  Lifetime, ///< It is hoisted, and has lifetime markers.
  Default,  ///< It is hoisted, and declared only if the default `private` would misplace it.
  Ordered,  ///< It is hoisted, after the slot that has the id of its region.
};

/// Each function has some of these.
enum class Habit : uint8_t {
  Spill,     ///< Keeps values in slots, as a front end does without optimization.
  Variables, ///< Passes variables for loop indices and old values, in place of placeholders.
  Flags,     ///< Branches on the flags of cancellation.
  Implicit,  ///< Leaves out the clauses of a target region that the implicit rules would add.
  Combine,   ///< Puts constructs that are directly nested into one mark.
  Constants, ///< Passes constants as arguments, in place of writing them in the text.
  Arrows,    ///< Writes `%0 -> %0` in full.
  Bodies,    ///< Writes the body of an atomic update in the text.
};

struct Style {
  Slots slots = Slots::InPlace;
  /// Habits that every function has, and that none has: a bit for each.
  unsigned always = 0, never = 0;
  unsigned seed = 0;

  /// A number that depends on the name alone, so that code is marked alike in any module.
  uint64_t draw(llvm::StringRef name) const {
    return llvm::xxh3_64bits((name + " " + llvm::Twine(seed)).str());
  }

  /// Whether the function that holds the op has the habit.
  bool has(Op op, Habit habit) const {
    return (((draw(op.topLevel().symbol().str()) | always) & ~never) >> unsigned(habit)) & 1U;
  }
};

} // namespace davit::marker
