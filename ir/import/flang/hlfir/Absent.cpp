// OpenMP ignores a clause for an optional argument that is absent. flang does not: it reads and
// writes the argument through its null address, and a private copy always seems present. Inside a
// construct it also forgets that the argument is optional, even a shared one, and so copies or
// describes it to pass it on without a test.
//
// So the code that needs the argument's memory gets a stand-in, which is the argument if that is
// present and else a spare variable. Where the program can tell whether it is present, by `present`
// or by passing it on, it gets a null address again if the argument has one. A target region that
// needs the stand-in is told whether the argument is present.

#include "ir/import/flang/hlfir/Mends.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace davit::hlfir {
namespace {

/// Whether the op is a construct that takes variables for its data-sharing clauses.
bool sharesData(const FirOp &op) {
  return op.is({"omp.parallel", "omp.teams", "omp.distribute", "omp.wsloop", "omp.simd", "omp.loop",
                "omp.sections", "omp.single", "omp.task", "omp.taskloop", "omp.taskgroup"});
}

/// Whether the op may take an absent variable, and behaves differently if it does.
bool observesPresence(const FirOp &op) {
  if (op.name != "fir.call")
    return op.is({"fir.is_present", "fir.dispatch", "hlfir.sum", "hlfir.product", "hlfir.maxval",
                  "hlfir.minval", "hlfir.maxloc", "hlfir.minloc", "hlfir.eoshift"});
  // These runtime calls create and destroy the private copy, so they need its real address.
  return !op.callsRuntime({"Initialize", "Destroy", "Allocatable", "Assign"});
}

/// Whether the operand is listed in `in_reduction`. An absent argument keeps its null address
/// there, because it may have no reduction to join, and Davit skips the look-up for a null address.
bool joinsReduction(FirUse use) {
  const FirOp &task = *use.user;
  return task.is({"omp.task", "omp.taskloop"}) && task.has("in_reduction_syms") &&
         llvm::any_of(task.segment(TaskInReductions), [&](const FirValue &operand) {
           return &operand == &task.operands[use.index];
         });
}

/// Whether the op only changes the form of the variable, on its way to being an actual argument.
bool converts(const Hlfir &hlfir, FirUse use) {
  const FirOp &op = *use.user;
  if (use.index != 0)
    return false;
  if (op.name == "fir.load")
    return !FirType(use.value().type).box.empty();
  if (op.name == "hlfir.designate")
    return op.operands.size() > 1 && llvm::any_of(hlfir.uses(op), [](FirUse next) {
             return next.user->property("procedure_attrs").contains("elemental");
           });
  return op.is({"fir.box_addr", "fir.convert", "fir.embox", "fir.emboxchar", "fir.rebox",
                "fir.unboxchar", "hlfir.as_expr", "hlfir.associate", "hlfir.copy_in"});
}

/// Whether the operand goes to a parameter that is optional, or may be.
bool isOptionalParameter(const Hlfir &hlfir, FirUse use) {
  if (!observesPresence(*use.user) || use.user->name == "fir.is_present")
    return false;
  const FirOp *callee = hlfir.lookup(use.user->property("callee").substr(1));
  if (!callee || callee->has("fir.runtime"))
    return use.user->name == "fir.dispatch" || use.user->name == "fir.call" || use.index != 0;
  const auto parameters = callee->elements("arg_attrs");
  return use.index < parameters.size() && parameters[use.index].spelling().contains("fir.optional");
}

/// Whether the operand is passed on as an optional argument by way of an op that loses its absence.
bool losesAbsence(const Hlfir &hlfir, FirUse use, bool isLost = false) {
  if (!converts(hlfir, use))
    return isLost && isOptionalParameter(hlfir, use);
  isLost = isLost || !use.user->is({"fir.convert", "fir.emboxchar", "fir.unboxchar"});
  return llvm::any_of(hlfir.uses(use.user->results[0]),
                      [&](FirUse next) { return losesAbsence(hlfir, next, isLost); });
}

bool canBeAbsent(StringRef type) {
  return startsWithAny(type, {"!fir.ref<", "!fir.box", "!fir.class<"});
}

/// The first target construct at or after the op. The op may be computing one of its maps.
const FirOp *nextOffload(const FirOp &op) {
  for (const FirOp *next = &op; next; next = next->next)
    if (next->name.starts_with("omp.target"))
      return next;
  return op.parent->name == "fir.if" ? nextOffload(*op.parent) : nullptr;
}

/// Whether the op is flang's own test, before it takes a map's bounds or copies its descriptor.
bool guardsMap(const Hlfir &hlfir, const FirOp &op) {
  const auto isForMap = [](FirUse use) { return use.user->name.starts_with("omp.map."); };
  const auto fillsSlot = [&](const FirOp *inner) {
    return inner->name == "fir.store" && !FirType(inner->operands[0].type).box.empty() &&
           hlfir.definition(inner->operands[1], "fir.alloca") &&
           llvm::any_of(hlfir.uses(inner->operands[1]), isForMap);
  };
  return op.name == "fir.is_present" && llvm::any_of(hlfir.uses(op), [&](FirUse use) {
           const FirOp &branch = *use.user;
           return branch.name == "fir.if" && (llvm::any_of(hlfir.uses(branch), isForMap) ||
                                              llvm::any_of(branch.regions[0].ops, fillsSlot));
         });
}

class Argument {
public:
  Argument(Hlfir &hlfir, const FirVariable &variable);

  bool needsMending() const;
  void mend();

private:
  bool isInConstruct(const FirOp &op) const;
  bool isPrivatized() const;
  bool isMendedByImporter() const;
  bool isPassedOn(FirUse use) const;
  bool needsMemory(FirUse use) const;
  bool preparesOffload(const FirOp &op) const;
  FirValue makeSpare(FirBuilder &builder, llvm::ArrayRef<FirValue> length);
  FirValue allocate(FirBuilder &builder, llvm::ArrayRef<FirValue> extents,
                    llvm::ArrayRef<FirValue> length);
  void showAbsence(FirUse use, FirValue value);
  void showAbsence(llvm::ArrayRef<const FirOp *> declarations);

  Hlfir &hlfir;
  const FirOp &declaration;
  const FirValue address;
  const FirType type;
  /// The declarations of its copies on the host.
  llvm::SmallVector<const FirOp *> copies;
  /// The constructs that take the argument itself.
  llvm::SmallPtrSet<const FirOp *, 4> constructs;
  /// The target constructs that need the stand-in, with the argument's declarations in each.
  llvm::SmallMapVector<const FirOp *, llvm::SmallVector<const FirOp *>, 2> offloads;
  /// Whether the argument is present, as a value that is visible in the code being mended.
  FirValue isPresent;
};

Argument::Argument(Hlfir &hlfir, const FirVariable &variable)
    : hlfir(hlfir), declaration(*variable.declarations[0]), address(declaration.operands[0]),
      type(address.type) {
  for (const FirOp *copy : llvm::drop_begin(variable.declarations)) {
    const FirOp *binder = hlfir.binder(copy->operands[0]);
    if (const FirOp *target = copy->enclosing({"omp.target"}))
      offloads[target].push_back(copy);
    else if (!binder || binder->name != "omp.target_data")
      copies.push_back(copy);
    else if (!type.box.empty())
      offloads[binder].push_back(copy);
  }
  // What is merely mapped keeps its null address in the region. A private copy has none.
  offloads.remove_if([&](const auto &offload) {
    const auto &[construct, declarations] = offload;
    return copies.empty() && llvm::all_of(declarations, [&](const FirOp *copy) {
             return isMapArgument(*construct, copy->operands[0]) &&
                    llvm::none_of(hlfir.uses(*copy), [&](FirUse use) { return isPassedOn(use); });
           });
  });
  for (const FirUse use : hlfir.uses(declaration))
    if (sharesData(*use.user))
      constructs.insert(use.user);
}

bool Argument::isInConstruct(const FirOp &op) const {
  const FirOp *outer = op.parent;
  while (outer && !constructs.contains(outer))
    outer = outer->parent;
  return outer != nullptr;
}

bool Argument::isPrivatized() const {
  // `copyprivate` and `linear` declare no copy.
  return !copies.empty() || llvm::any_of(constructs, [](const FirOp *construct) {
    return construct->is({"omp.single", "omp.wsloop", "omp.simd"});
  });
}

/// Whether ../Optionals.cpp can mend it, which saves a run of flang. It handles a numeric scalar
/// that is a parameter of the function itself, and is only private or firstprivate.
bool Argument::isMendedByImporter() const {
  if (!type.box.empty() || !type.extents.empty() || type.element.starts_with("!fir.type") ||
      type.isString() || !hlfir.binder(address))
    return false;
  const std::string recipe = ("@" + declaration.property("uniq_name") + "_").str();
  const auto hasRecipe = [&](const FirOp *construct) {
    return construct && construct->property("private_syms").contains(recipe);
  };
  const auto isPlain = [&](const FirOp *copy) {
    return hasRecipe(hlfir.binder(copy->operands[0])) &&
           llvm::none_of(hlfir.uses(*copy), [&](FirUse use) { return losesAbsence(hlfir, use); });
  };
  return llvm::all_of(constructs, hasRecipe) && llvm::all_of(copies, isPlain) &&
         llvm::none_of(hlfir.uses(declaration),
                       [&](FirUse use) { return isInConstruct(*use.user); });
}

bool Argument::isPassedOn(FirUse use) const {
  return use.user->isInDataEnvironment() && losesAbsence(hlfir, use);
}

bool Argument::needsMending() const {
  // No spare variable can be made for one of any rank or any type.
  if (type.element.starts_with("*") || type.element == "none")
    return false;
  return (isPrivatized() && !isMendedByImporter()) || !offloads.empty() ||
         llvm::any_of(hlfir.uses(declaration), [&](FirUse use) { return isPassedOn(use); });
}

bool Argument::needsMemory(FirUse use) const {
  const FirOp &user = *use.user;
  // A clause takes an array as a descriptor in a slot.
  if (user.name == "fir.store" && use.index == 0)
    return llvm::any_of(hlfir.uses(user.operands[1]),
                        [](FirUse ofSlot) { return sharesData(*ofSlot.user); });
  if (user.is({"fir.embox", "fir.convert"}))
    return llvm::any_of(hlfir.uses(user), [&](FirUse next) { return needsMemory(next); });
  return sharesData(user) || user.calls(cloneRecords) ||
         user.is({"hlfir.assign", "fir.load", "fir.store", "fir.box_addr", "fir.box_dims",
                  "fir.box_elesize"});
}

bool Argument::preparesOffload(const FirOp &op) const {
  return !offloads.empty() && offloads.contains(nextOffload(op));
}

/// Memory for the spare variable's data. What may be large is taken from the heap, and only if the
/// argument is absent.
FirValue Argument::allocate(FirBuilder &builder, llvm::ArrayRef<FirValue> extents,
                            llvm::ArrayRef<FirValue> length) {
  llvm::SmallVector<FirValue> sizes(length);
  for (const auto [spelled, extent] : llvm::zip_equal(type.extents, extents))
    if (spelled == "?")
      sizes.push_back(extent);
  const FirValue none = builder.create("fir.zero_bits", {}, "!fir.heap<" + type.data + ">");
  const FirValue isAbsent =
      builder.create("arith.xori", {isPresent, builder.integer("1", "i1")}, "i1");
  const FirValue memory = builder.ifElse(
      isAbsent,
      [&] {
        const FirValue fresh = builder.allocate(type.data, sizes, length.size());
        if (type.element.starts_with("!fir.type"))
          builder.initialize(initializeRecords,
                             builder.embox(fresh, extents, {}, "!fir.box<" + type.data + ">"));
        return fresh;
      },
      none);
  for (const FirOp *op : declaration.parent->regions[0].ops)
    if (op->name == "func.return")
      FirBuilder::before(hlfir, *op).create("fir.freemem", memory);
  return memory;
}

/// A variable to take the argument's place. It is as small as its declaration allows.
FirValue Argument::makeSpare(FirBuilder &builder, llvm::ArrayRef<FirValue> length) {
  const FirValue zero = builder.integer("0");
  llvm::SmallVector<FirValue> extents;
  for (const auto [index, spelled] : llvm::enumerate(type.extents)) {
    if (spelled != "?" || !type.box.empty()) {
      extents.push_back(spelled == "?" ? zero : builder.integer(spelled));
      continue;
    }
    // A `fir.shape_shift` has a lower bound before each extent.
    const FirOp &shape = *hlfir.definition(declaration.segment(DeclaredShape)[0]);
    extents.push_back(shape.operands[shape.name == "fir.shape" ? index : 2 * index + 1]);
  }
  if (!type.hasVariableLength())
    length = {};
  else if (length.empty())
    length = zero;

  if (type.box.empty())
    return builder.convert(allocate(builder, extents, length), address.type);
  if (!type.isReference)
    return builder.embox(allocate(builder, extents, length), extents, length, address.type);
  const FirValue none = builder.create("fir.zero_bits", {}, type.dataAddress);
  return builder.spill(builder.embox(none, extents, length, type.box));
}

/// Makes `use` take `value`, which is the stand-in or a copy. If the user can observe presence, it
/// takes an absent value instead whenever the argument is absent.
void Argument::showAbsence(FirUse use, FirValue value) {
  const FirOp &user = *use.user;
  if ((observesPresence(user) || joinsReduction(use)) && canBeAbsent(value.type) &&
      !(guardsMap(hlfir, user) && preparesOffload(user))) {
    FirBuilder builder = FirBuilder::before(hlfir, user);
    value = builder.select(isPresent, value, builder.create("fir.absent", {}, value.type));
  }
  if (value.name != use.value().name)
    hlfir.replace(use, value);
  if (user.name == "fir.store" && use.index == 0)
    for (const FirUse ofSlot : hlfir.uses(user.operands[1]))
      if (joinsReduction(ofSlot))
        showAbsence(ofSlot, ofSlot.value());
  if (converts(hlfir, use))
    for (const FirUse next : hlfir.uses(user.results[0]))
      showAbsence(next, next.value());
}

void Argument::showAbsence(llvm::ArrayRef<const FirOp *> declarations) {
  for (const FirOp *copy : declarations)
    for (const FirUse use : hlfir.uses(*copy))
      showAbsence(use, use.value());
}

void Argument::mend() {
  FirBuilder builder = FirBuilder::after(hlfir, declaration);
  isPresent = builder.isPresent(address);
  const FirValue spare = makeSpare(builder, declaration.segment(DeclaredLength));
  const auto standIn = builder.repeat(declaration, builder.select(isPresent, address, spare));

  const bool privatized = isPrivatized();
  for (const auto [result, replacement] : llvm::zip_equal(declaration.results, standIn)) {
    for (const FirUse use : hlfir.uses(result)) {
      // In a loop with `linear`, the listed value stands for the copy.
      if (isPassedOn(use) || preparesOffload(*use.user) ||
          (privatized && (needsMemory(use) || isInConstruct(*use.user))))
        showAbsence(use, replacement);
    }
  }
  showAbsence(copies);

  const FirValue onHost = isPresent;
  for (const auto &[construct, declarations] : offloads) {
    isPresent =
        construct->name == "omp.target" ? FirBuilder::passInto(hlfir, *construct, onHost) : onHost;
    showAbsence(declarations);
  }
}

} // namespace

void mendAbsentArguments(Hlfir &hlfir) {
  for (const FirVariable &variable : hlfir.variables())
    if (variable.isOptional())
      if (Argument argument(hlfir, variable); argument.needsMending())
        argument.mend();
}

} // namespace davit::hlfir
