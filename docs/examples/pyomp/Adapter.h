// The adapter edits the regions that PyOMP's front end has marked, until they say in OpenMP's terms
// all that Numba takes for granted. Davit then lowers them as it would any compiler's.

#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <map>
#include <set>
#include <vector>

namespace pyomp {

using Bundle = llvm::OperandBundleDef;
using Values = std::vector<llvm::Value *>;

/// A variable that a bundle names.
struct Variable {
  llvm::Value *address = nullptr;
  llvm::Type *type = nullptr;

  /// Both members are null if the bundle names no variable of a known type.
  static Variable of(const Bundle &bundle);
  /// Whether this is the record of an array.
  bool isArray() const;
  llvm::Value *load(llvm::IRBuilderBase &ir) const { return ir.CreateLoad(type, address); }
  Bundle inClause(llvm::StringRef name) const;
};

/// The fields of an array's record.
enum Field : unsigned { MemInfo, Parent, Count, ItemSize, Data, Shape, Strides };

Bundle clause(llvm::StringRef name, Values operands);
/// A clause's name without `QUAL.OMP.`.
llvm::StringRef nameOf(const Bundle &bundle);

/// A pair of markers. Changes of `bundles` take effect in `commit`.
struct Region {
  llvm::CallInst *entry, *exit;
  /// The first names the directive.
  llvm::SmallVector<Bundle> bundles{};

  /// The function's regions, inner ones first. Leaves out malformed ones, which Davit reports.
  static std::vector<Region> all(llvm::Function &function);
  /// Marks a new region that ends just before `last`.
  static void create(llvm::StringRef directive, llvm::Instruction *first, llvm::Instruction *last,
                     llvm::ArrayRef<Bundle> clauses = {});

  /// The directive's name without `DIR.OMP.`.
  llvm::StringRef directive() const;
  bool isOffloaded() const { return directive().starts_with("TARGET"); }
  /// Whether it is a `target`, and none of the data constructs.
  bool isKernel() const {
    return directive() == "TARGET" || directive().starts_with("TARGET.TEAMS");
  }
  const Bundle *find(llvm::StringRef name) const;
  /// Removes and returns the clauses whose names start so.
  std::vector<Bundle> take(llvm::StringRef prefix);
  std::vector<llvm::Instruction *> code() const;
  llvm::Error refuse(const llvm::Twine &why) const;
  void commit();
};

/// Numba's reference counting, for the variables of one function.
class References {
public:
  /// Learns where each variable holds references, from how the function releases them.
  explicit References(llvm::Function &function);
  bool areIn(Variable variable) const { return paths.count(variable.address); }
  /// `value` is one that the variable could hold.
  void retain(llvm::IRBuilderBase &ir, Variable variable, llvm::Value *value) const;
  void release(llvm::IRBuilderBase &ir, Variable variable, llvm::Value *value) const;

private:
  using Path = std::vector<unsigned>;
  void call(llvm::IRBuilderBase &ir, llvm::StringRef name, Variable variable,
            llvm::Value *value) const;
  std::map<const llvm::Value *, std::set<Path>> paths;
};

// Variables.cpp

/// Makes private copies start and end as Numba's variables do.
llvm::Error adaptVariables(Region &region, const References &references);
/// Makes the whole body of an `ordered` loop its `ordered` region.
llvm::Error orderBody(Region &region);
/// The value for a `firstprivate` copy of a variable, which the copy then owns.
llvm::Expected<llvm::Value *> copyValue(llvm::IRBuilderBase &ir, const Region &region,
                                        const Bundle &firstprivate, llvm::Value *value,
                                        const References &references);

// Offload.cpp

/// Empties the module if it is the device's own copy of a target region.
void dropDeviceCopy(llvm::Module &module);
/// Davit's name for the device that the module's `DEVICE` clauses choose.
llvm::Expected<std::string> chooseDevice(llvm::Module &module);
/// Maps the arrays of a target construct, and adapts its variables.
llvm::Error adaptOffload(Region &region, const References &references, bool isGpu);
/// Lets the kernels on the `cpu` device call Numba's runtime. This is the last step.
void passRuntime(llvm::Module &module);

// Object.cpp

/// Compiles a lowered module. The new function `start` runs its constructors.
llvm::Error writeObject(llvm::Module &module, llvm::StringRef start,
                        llvm::raw_pwrite_stream &stream);

} // namespace pyomp
