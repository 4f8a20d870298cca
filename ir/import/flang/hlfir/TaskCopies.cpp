// Makes variables firstprivate in tasks, by editing the HLFIR: flang would refuse a clause for one
// that is polymorphic, or in a `namelist` or a statement function.
//
// A pointer, or a scalar of constant size, is copied as it is. The copy of any other variable lies
// on the heap, and its recipe takes a descriptor. Records.cpp later adds what records need besides.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/SetVector.h>

namespace davit::hlfir {
namespace {

/// The two results of `hlfir.declare`: the variable in HLFIR's form, and in FIR's.
using Results = llvm::SmallVector<FirValue, 2>;

/// Whether a descriptor must be stored in a slot before the variable can be passed to a recipe.
bool needsDescriptor(const FirOp &declaration) {
  const FirType type(declaration.results[0].type);
  return !type.isReference || (type.box.empty() && !type.extents.empty());
}

class Copier {
public:
  explicit Copier(Hlfir &hlfir) : hlfir(hlfir) {}

  void addCopies(const FirOp &task, llvm::ArrayRef<const FirOp *> declarations);
  void redirectUses();

private:
  llvm::ArrayRef<FirValue> seenBy(const FirOp &op, const FirOp &declaration) const;
  FirValue pass(const FirOp &task, const FirOp &declaration);
  std::string writeRecipe(const FirOp &declaration, StringRef slotType);
  Results declareCopy(FirBuilder &builder, const FirOp &declaration, FirValue slot);

  Hlfir &hlfir;
  llvm::SetVector<const FirOp *> copied;
  /// By the task and the original's declaration.
  llvm::DenseMap<std::pair<const FirOp *, const FirOp *>, Results> copies;
  unsigned recipeCount = 0;
};

/// The copy of the nearest task around the op that has one, or else the original.
llvm::ArrayRef<FirValue> Copier::seenBy(const FirOp &op, const FirOp &declaration) const {
  for (const FirOp *outer = op.parent; outer; outer = outer->parent)
    if (const auto copy = copies.find({outer, &declaration}); copy != copies.end())
      return copy->second;
  return declaration.results;
}

/// The address that the task's recipe copies from.
FirValue Copier::pass(const FirOp &task, const FirOp &declaration) {
  const llvm::ArrayRef<FirValue> variable = seenBy(task, declaration);
  if (!needsDescriptor(declaration))
    return variable[0];
  FirBuilder builder = FirBuilder::before(hlfir, task);
  if (!FirType(variable[0].type).box.empty())
    return builder.spill(variable[0]);
  const size_t lengths = FirType(variable[1].type).hasVariableLength() ? 1 : 0;
  return builder.spill(
      builder.embox(variable[1], declaration.segment(DeclaredLength).take_front(lengths)));
}

/// Writes a firstprivate recipe for the variable, and returns its symbol.
std::string Copier::writeRecipe(const FirOp &declaration, StringRef slotType) {
  const FirType type(slotType);
  std::string symbol = (declaration.property("uniq_name") + ".task" + Twine(recipeCount++)).str();
  FirBuilder builder = FirBuilder::atTop(hlfir, declaration);
  const StringRef held = type.box.empty() ? type.data : type.box;
  const auto load = [&](FirValue slot) { return builder.create("fir.load", slot, held); };
  using Slots = llvm::ArrayRef<FirValue>;

  if (type.box.empty() || type.isPointer()) {
    const auto copy = [&](Slots slots) {
      if (!type.isPointer() && (type.isString() || !type.recordName().empty()))
        builder.assignNew(slots[0], slots[1]);
      else
        builder.create("fir.store", {load(slots[0]), slots[1]});
    };
    builder.declareFirstprivate(symbol, held, nullptr, copy, nullptr);
    return symbol;
  }
  const auto init = [&](Slots slots) { builder.allocateLike(slots[0], slots[1]); };
  const auto copy = [&](Slots slots) { builder.assignToAllocated(slots[0], slots[1]); };
  const auto dealloc = [&](Slots own) { builder.freeAllocated(own[0]); };
  builder.declareFirstprivate(symbol, held, init, copy, dealloc);
  return symbol;
}

Results Copier::declareCopy(FirBuilder &builder, const FirOp &declaration, FirValue slot) {
  const StringRef wanted = declaration.operands[0].type;
  FirValue address = slot;
  if (needsDescriptor(declaration)) {
    address = builder.create("fir.load", slot, FirType(slot.type).box);
    if (FirType(wanted).box.empty())
      address =
          builder.create("fir.box_addr", address, "!fir.ref<" + FirType(slot.type).data + ">");
  }
  return builder.repeat(declaration, builder.convert(address, wanted));
}

void Copier::addCopies(const FirOp &task, llvm::ArrayRef<const FirOp *> declarations) {
  llvm::SmallVector<FirValue> operands;
  std::vector<std::string> recipes;
  for (const FirOp *declaration : declarations) {
    operands.push_back(pass(task, *declaration));
    recipes.push_back("@" + writeRecipe(*declaration, operands.back().type));
  }
  if (const StringRef others = task.property("private_syms"); !others.empty())
    hlfir.replace(others.drop_back().take_back(0), ", " + llvm::join(recipes, ", "));
  else
    hlfir.replace(task.property("operandSegmentSizes").take_back(0),
                  ", private_syms = [" + llvm::join(recipes, ", ") + "]");

  const bool isLoop = task.name == "omp.taskloop";
  const TaskSegment privates = isLoop ? TaskloopPrivates : TaskPrivates;
  const size_t place = task.segment(TaskInReductions).size() + task.segment(privates).size();
  const auto slots = FirBuilder::addOperands(hlfir, task, privates, operands, place);
  const FirOp &body = isLoop ? *task.regions[0].ops[0] : task;
  FirBuilder builder = FirBuilder::before(hlfir, *body.regions[0].ops[0]);
  for (const auto [declaration, slot] : llvm::zip_equal(declarations, slots))
    copies[{&task, declaration}] = declareCopy(builder, *declaration, slot);
  copied.insert_range(declarations);
}

void Copier::redirectUses() {
  for (const FirOp *declaration : copied)
    for (const auto [index, result] : llvm::enumerate(declaration->results))
      for (const FirUse use : hlfir.uses(result))
        hlfir.replace(use, seenBy(*use.user, *declaration)[index]);
}

} // namespace

void copyForTasks(Hlfir &hlfir, llvm::ArrayRef<TaskVariables> tasks) {
  Copier copier(hlfir);
  for (const auto &[task, declarations] : tasks)
    if (!declarations.empty())
      copier.addCopies(*task, declarations);
  copier.redirectUses();
}

} // namespace davit::hlfir
