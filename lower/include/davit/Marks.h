// Marks: the host emits a construct's body where it stands, between two calls, and one later step
// lowers them all. docs/marks.md is the manual.
//
//   auto loop = davit::beginParallelLoop(ir, zero, count, one, {.reduction = {{Reducer::Add,
//   sum}}}); emitStatements(body, loop.index()); loop.end(ir);
//   ...
//   davit::Diagnostics found = davit::lowerMarks(module);
//
// Emitting a mark never fails. `lowerMarks` reports what is wrong with it.

#pragma once

#include <davit/Shorthand.h>

namespace llvm {
class CallInst;
} // namespace llvm

namespace davit {

/// Replaces all marks in the module. Call it once, when the module is finished and before it is
/// optimized. Each function with marks gets a new body. After an error the module is as it was.
Diagnostics lowerMarks(llvm::Module &module, const LowerOptions &options);
/// With the default options. Those name no device, so this links less of LLVM.
Diagnostics lowerMarks(llvm::Module &module);

/// What a mark says: ops in `.dvt` syntax, in which `%0`, `%1` and so on are the arguments.
struct Directive {
  std::string text;
  llvm::SmallVector<llvm::Value *> arguments{};

  Directive &operator<<(const llvm::Twine &more);
  /// Appends the value's name, and makes it an argument unless it is one.
  Directive &operator<<(llvm::Value *argument);
  /// Appends the type in `.dvt` syntax.
  Directive &operator<<(llvm::Type *type);
};

/// A region that has begun.
class MarkedRegion {
public:
  explicit MarkedRegion(llvm::CallInst *begin) : first(begin) {}
  llvm::CallInst *beginMark() const { return first; }

  /// The argument of that number that comes from `createPlaceholder`: a loop's index.
  llvm::Value *index(unsigned number = 0) const;
  /// Ends the region at the insertion point. With a type, returns the construct's result or, if it
  /// has none, whether the thread has been cancelled. `yielded` is for `omp.atomic.update`.
  llvm::Value *end(llvm::IRBuilderBase &ir, llvm::Type *result = nullptr,
                   llvm::Value *yielded = nullptr) const;

private:
  llvm::CallInst *first;
};

/// Begins a region at the insertion point. At the end of the entry block, it goes on in a new
/// block.
MarkedRegion beginRegion(llvm::IRBuilderBase &ir, const Directive &directive);

/// Marks ops that have no body in the host's code. With a type, returns the last op's result or, if
/// it has none, whether the thread has been cancelled.
llvm::Value *createMark(llvm::IRBuilderBase &ir, const Directive &directive,
                        llvm::Type *result = nullptr);

/// Stands for a value that a region will define, such as a loop's index. Pass it to the begin mark.
llvm::Value *createPlaceholder(llvm::IRBuilderBase &ir, llvm::Type *type);

/// Adds recipes, mappers, `declare_target` declarations and module attributes, in `.dvt` syntax.
void declareForMarks(llvm::Module &module, const llvm::Twine &text);

/// The usual clauses of a parallel loop. Each variable is an `alloca` or a global.
struct LoopClauses {
  llvm::SmallVector<std::pair<Reducer, llvm::Value *>, 1> reduction{};
  llvm::SmallVector<llvm::Value *, 1> privates{}, firstprivates{}, lastprivates{};
  ScheduleKind schedule = ScheduleKind::None;
  llvm::Value *chunk = nullptr, *numThreads = nullptr, *ifExpr = nullptr;
};

/// Begins the body of a `parallel for`, from `lower` up to but not including `upper`.
MarkedRegion beginParallelLoop(llvm::IRBuilderBase &ir, llvm::Value *lower, llvm::Value *upper,
                               llvm::Value *step, const LoopClauses &clauses = {});

} // namespace davit
