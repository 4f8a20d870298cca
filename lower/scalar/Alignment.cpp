#include "lower/scalar/Alignment.h"

#include "ir/Queries.h"

namespace davit {
namespace {

/// What is known of the region arguments of the ops that have been asked about.
struct ArgumentAlignments : llvm::DenseMap<Value, llvm::Align> {};

llvm::Align fromNumber(int64_t bytes) {
  return llvm::isPowerOf2_64(bytes) ? llvm::Align(bytes) : llvm::Align();
}

/// Notes all arguments at once, since an op may have thousands.
void noteArguments(ModuleLowering &module, Block block) {
  auto &known = module.part<ArgumentAlignments>();
  const Op owner = block.region().owner();
  for (const Value argument : block.arguments())
    known[argument] = llvm::Align();
  if (block != block.region().entry())
    return;
  for (auto [argument, attributes] :
       llvm::zip(block.arguments(), owner.as<FuncOp>().parameterAttributes()))
    if (const std::optional<Attribute> align = attributes ? attributes.find("align") : std::nullopt)
      known[argument] = fromNumber(align->number.value_or(1));
  for (auto [index, field] : llvm::enumerate(owner.info().fields)) {
    if (field.binds.kind == TypeRule::None || !field.isList)
      continue;
    for (auto [operand, argument] :
         llvm::zip(owner.list<Value>(index), owner.boundArguments(index))) {
      const llvm::Align inherited = declaredAlignment(module, operand);
      known[argument] = inherited;
    }
  }
}

} // namespace

llvm::Align declaredAlignment(ModuleLowering &module, Value address) {
  address = address ? objectAt(address) : address;
  if (!address)
    return {};
  if (address.constant())
    return fromNumber(AlignClause(module.ir.lookup(address.symbol()).as<GlobalOp>()).align());
  const Op op = address.definingOp();
  if (const auto map = op.as<MapInfoOp>())
    return map.pointerAddress() ? llvm::Align() : declaredAlignment(module, map.variable());
  if (const auto copy = op.as<ThreadprivateOp>())
    return declaredAlignment(module, copy.variable());
  if (op)
    return fromNumber(AlignClause(op.as<AllocaOp>()).align());
  if (!module.part<ArgumentAlignments>().contains(address))
    noteArguments(module, address.block());
  return module.part<ArgumentAlignments>().lookup(address);
}

llvm::Align copyAlignment(ModuleLowering &module, llvm::Type *type, Value original) {
  return std::max(module.output.getDataLayout().getABITypeAlign(type),
                  declaredAlignment(module, original));
}

llvm::AllocaInst *slotForCopy(FunctionLowering &fn, llvm::Type *type, Value original,
                              const llvm::Twine &name) {
  llvm::AllocaInst *slot = fn.slot(type, name);
  slot->setAlignment(std::max(slot->getAlign(), declaredAlignment(fn.module, original)));
  return slot;
}

llvm::Value *alignUp(llvm::IRBuilderBase &b, llvm::Value *address, llvm::Align alignment) {
  llvm::Value *number = b.CreatePtrToInt(address, b.getInt64Ty());
  return b.CreatePtrAdd(address, b.CreateAnd(b.CreateNeg(number), alignment.value() - 1));
}

} // namespace davit
