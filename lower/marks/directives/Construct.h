// What the bundles of one `llvm.directive.region.entry` say, checked against the tables of
// directives and clauses.

#pragma once

#include <llvm/ADT/BitmaskEnum.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Error.h>

namespace llvm {
class CallBase;
class Type;
class Value;
} // namespace llvm

namespace davit::marks {

LLVM_ENABLE_BITMASK_ENUMS_IN_NAMESPACE();

/// The constructs that a directive combines, in the order in which their ops nest.
enum class Leaf : uint16_t {
  None = 0,
  Target = 1 << 0,
  Teams = 1 << 1,
  Parallel = 1 << 2,
  Single = 1 << 3,
  Critical = 1 << 4,
  Ordered = 1 << 5,
  Task = 1 << 6,
  TargetData = 1 << 7,
  Distribute = 1 << 8,
  Loop = 1 << 9,
  EnterData = 1 << 10,
  ExitData = 1 << 11,
  Update = 1 << 12,
  Barrier = 1 << 13,
  Taskwait = 1 << 14,
  Loops = Distribute | Loop,
  StandAlone = EnterData | ExitData | Update | Barrier | Taskwait,
  LLVM_MARK_AS_BITMASK_ENUM(Taskwait)
};

enum class ClauseKind : uint8_t {
  // An address, with the type of its variable.
  Private,
  Firstprivate,
  Lastprivate,
  Reduction,
  Linear,
  Copyin,
  Copyprivate,
  Map,
  MapPointee,
  Index,
  LowerBound,
  UpperBound,
  // An address.
  Shared,
  Depend,
  // Numbers, or nothing. Each of these may be given once.
  Schedule,
  Ordered,
  Nowait,
  If,
  NumThreads,
  Device,
  NumTeams,
  ThreadLimit,
};

struct Clause {
  ClauseKind kind;
  /// Its bundle's tag.
  llvm::StringRef tag;
  /// The clause, recipe or enum case that stands for it in `.dvt`.
  llvm::StringRef word;
  /// The leaves that get it.
  Leaf leaves = Leaf::None;
  llvm::Value *address = nullptr;
  /// The types of the variable, and of what the field of a `MapPointee` points to.
  llvm::Type *type = nullptr, *element = nullptr;
  llvm::SmallVector<llvm::Value *, 1> numbers{};
};

struct Construct {
  /// The tag of the directive's bundle.
  llvm::StringRef tag;
  Leaf leaves = Leaf::None;
  /// Without repetitions, and without those that another clause of the same variable overrules.
  llvm::SmallVector<Clause, 0> clauses{};

  bool has(Leaf any) const { return (leaves & any) != Leaf::None; }
  /// The first clause of that kind, or null.
  Clause *find(ClauseKind kind);
};

llvm::Expected<Construct> readConstruct(const llvm::CallBase &entry, const llvm::CallBase &exit);

} // namespace davit::marks
