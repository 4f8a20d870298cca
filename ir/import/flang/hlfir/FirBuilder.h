// Writes new ops into HLFIR, one after the other at one place in its text.

#pragma once

#include "ir/import/flang/hlfir/Hlfir.h"

namespace davit::hlfir {

/// Functions of flang's runtime. Cloning allocates those components that the original has.
constexpr StringRef initializeRecords = "_FortranAInitialize";
constexpr StringRef cloneRecords = "_FortranAInitializeClone";
constexpr StringRef destroyRecords = "_FortranADestroy";
constexpr StringRef freeComponents = "_FortranADestroyWithoutFinalization";

class FirBuilder {
public:
  /// The new ops take their location from `origin`.
  FirBuilder(Hlfir &hlfir, const char *at, const FirOp &origin)
      : hlfir(hlfir), at(at, 0), location(origin.location) {}
  static FirBuilder before(Hlfir &hlfir, const FirOp &op) { return {hlfir, op.text.begin(), op}; }
  static FirBuilder after(Hlfir &hlfir, const FirOp &op) { return {hlfir, op.text.end(), op}; }
  /// For top-level ops, which go before all others.
  static FirBuilder atTop(Hlfir &hlfir, const FirOp &origin) {
    return {hlfir, hlfir.ops.front().text.begin(), origin};
  }

  /// Any op without regions. It has a result unless `type` is empty.
  FirValue create(StringRef name, llvm::ArrayRef<FirValue> operands, const Twine &type = "",
                  const Twine &properties = "");
  /// Repeats an op that has no regions, with another first operand, and gives the results.
  llvm::SmallVector<FirValue, 2> repeat(const FirOp &op, FirValue first);
  /// Opens the entry block of a region that is empty, and gives its arguments.
  llvm::SmallVector<FirValue, 2> openBlock(unsigned count, const Twine &type);

  FirValue integer(const Twine &value, StringRef type = "index");
  FirValue convert(FirValue value, const Twine &type) { return create("fir.convert", value, type); }
  FirValue isPresent(FirValue address) { return create("fir.is_present", address, "i1"); }
  FirValue select(FirValue condition, FirValue ifTrue, FirValue ifFalse) {
    return create("arith.select", {condition, ifTrue, ifFalse}, ifTrue.type);
  }
  FirValue embox(FirValue address, llvm::ArrayRef<FirValue> extents,
                 llvm::ArrayRef<FirValue> length, const Twine &type);
  /// A descriptor of a variable of constant shape.
  FirValue embox(FirValue address, llvm::ArrayRef<FirValue> length = {});
  /// Heap memory for `type`, whose lengths and then extents that are not constants are `sizes`.
  FirValue allocate(const Twine &type, llvm::ArrayRef<FirValue> sizes, size_t lengthCount);
  /// A descriptor of a variable, of the type that flang's runtime takes.
  FirValue describe(FirValue variable);
  FirValue addressIn(FirValue box) { return create("fir.box_addr", box, "!fir.ref<none>"); }
  /// Calls a subroutine of flang's runtime, and declares it if the module does not.
  void callRuntime(StringRef name, llvm::ArrayRef<FirValue> arguments);
  /// Calls `initializeRecords` or `cloneRecords` on the variables, unless the first is unallocated.
  void initialize(StringRef function, llvm::ArrayRef<FirValue> variables);
  /// Allocates a variable with the bounds, length and dynamic type that the descriptor at
  /// `original` has, and stores its descriptor at `own`.
  void allocateLike(FirValue original, FirValue own);
  /// These give such a variable the original's value, and free it.
  void assignToAllocated(FirValue original, FirValue own);
  void freeAllocated(FirValue own);
  /// Repeats `body` for the address of each element of a contiguous variable, if it is allocated.
  void forEachElement(FirValue variable, llvm::function_ref<void(FirValue)> body);
  /// Assigns to a variable that has no value yet, and so is not finalized first.
  void assignNew(FirValue from, FirValue to) {
    create("hlfir.assign", {from, to}, "", "temporary_lhs");
  }
  /// Copies an array to another of the same shape, if that is allocated. Either may have gaps.
  void copyElements(FirValue to, FirValue from);
  /// What `body` gives if the condition holds, and else `otherwise`.
  FirValue ifElse(FirValue condition, llvm::function_ref<FirValue()> body, FirValue otherwise);

  void ifThen(FirValue condition, llvm::function_ref<void()> body);
  void ifAllocated(FirValue descriptor, llvm::function_ref<void(FirValue address)> body);
  /// A new stack slot that holds the value.
  FirValue spill(FirValue value);

  FirValue component(FirValue record, size_t number, StringRef type);
  static constexpr StringRef implicitMap = "to|from|implicit";
  /// `pointer` and `members` may be empty; `more` has further properties, each after a comma.
  FirValue map(FirValue variable, llvm::ArrayRef<FirValue> pointer,
               llvm::ArrayRef<FirValue> members, StringRef type, const Twine &more,
               StringRef flags = implicitMap);
  /// A map of the data of the descriptor at that address. The importer adds the bounds.
  FirValue mapData(FirValue descriptor, const Twine &more, StringRef flags = implicitMap);
  /// `body` gets the address of an element.
  void declareMapper(StringRef symbol, StringRef record, llvm::function_ref<void(FirValue)> body);
  /// Makes a region of a recipe. It gets the original's address and the copy's, or only the latter.
  using RecipeRegion = llvm::function_ref<void(llvm::ArrayRef<FirValue>)>;
  /// `init` and `dealloc` may be null.
  void declareFirstprivate(StringRef symbol, StringRef type, RecipeRegion init, RecipeRegion copy,
                           RecipeRegion dealloc);
  /// Fills a region of a recipe that is empty.
  void fillRecipeRegion(unsigned argumentCount, StringRef type, RecipeRegion body);

  /// Appends operands to one group of a construct, inserts region arguments for them at `place`,
  /// and returns those. If the region has no arguments yet, this may be called only once.
  static llvm::SmallVector<FirValue> addOperands(Hlfir &hlfir, const FirOp &construct,
                                                 unsigned segment,
                                                 llvm::ArrayRef<FirValue> operands, size_t place);
  /// The same for maps of `omp.target`. They go last among the maps, which `private_maps` counts.
  static llvm::SmallVector<FirValue> addMaps(Hlfir &hlfir, const FirOp &target,
                                             llvm::ArrayRef<FirValue> maps);
  /// Gives the region of `omp.target` a copy of a number, since it cannot see outside itself.
  static FirValue passInto(Hlfir &hlfir, const FirOp &target, FirValue number);

private:
  struct Dimension {
    FirValue lower, extent;
  };
  Dimension dimensionOf(FirValue array, size_t dimension);
  std::string declareArguments(llvm::ArrayRef<FirValue> arguments) const;
  /// Repeats `body` for each number from 0 to before `count`.
  void countTo(FirValue count, llvm::function_ref<void(FirValue)> body);
  StringRef freshName();
  void write(const Twine &text) { hlfir.replace(at, text); }
  /// Writes the type and location that end an op.
  void finish(llvm::ArrayRef<FirValue> operands, StringRef type);

  Hlfir &hlfir;
  StringRef at;
  StringRef location;
};

} // namespace davit::hlfir
