// Rewrites the values that LLVM's NVPTX back end cannot move. It keeps only 32 bits of an 80-bit
// float, and gives up on the store of an integer such as `i129`.

#include "lower/link/gpu/Legalize.h"

#include "lower/link/gpu/Instructions.h"

#include <llvm/Transforms/Utils/ValueMapper.h>

namespace davit::gpu {
namespace {

using llvm::Instruction;
using llvm::Type;
using llvm::Value;

bool mentions(Type *type, llvm::function_ref<bool(Type *)> isWanted) {
  return isWanted(type) ||
         llvm::any_of(type->subtypes(), [&](Type *part) { return mentions(part, isWanted); });
}

bool mentionsX87(Type *type) { return mentions(type, std::mem_fn(&Type::isX86_FP80Ty)); }

/// Maps 80-bit floats to `i80`, which has the same size and alignment.
struct X87AsInteger final : llvm::ValueMapTypeRemapper, llvm::ValueMaterializer {
  Type *remapType(Type *type) override {
    if (!mentionsX87(type))
      return type;
    if (!type->isAggregateType())
      return type->getWithNewType(Type::getIntNTy(type->getContext(), 80));
    llvm::SmallVector<Type *> parts;
    for (Type *part : type->subtypes())
      parts.push_back(remapType(part));
    if (auto *record = llvm::dyn_cast<llvm::StructType>(type))
      return llvm::StructType::get(type->getContext(), parts, record->isPacked());
    return llvm::ArrayType::get(parts[0], type->getArrayNumElements());
  }

  Value *materialize(Value *value) override {
    auto *real = llvm::dyn_cast<llvm::ConstantFP>(value);
    return real && mentionsX87(real->getType())
               ? llvm::ConstantInt::get(remapType(real->getType()),
                                        real->getValueAPF().bitcastToAPInt())
               : nullptr;
  }
};

bool handlesX87(const Instruction &instruction) {
  return mentionsX87(instruction.getType()) ||
         llvm::any_of(instruction.operand_values(),
                      [](const Value *operand) { return mentionsX87(operand->getType()); });
}

bool onlyMoves(const Instruction &instruction) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst, llvm::PHINode, llvm::SelectInst,
                   llvm::FreezeInst, llvm::BitCastInst, llvm::ExtractValueInst,
                   llvm::InsertValueInst, llvm::ExtractElementInst, llvm::InsertElementInst,
                   llvm::ShuffleVectorInst>(instruction);
}

llvm::Error moveX87AsIntegers(llvm::Function &function) {
  X87AsInteger mapper;
  llvm::ValueToValueMapTy constants;
  // Collected first, since a value changes its type for all of its users at once.
  llvm::SmallVector<Instruction *> users;
  for (Instruction &instruction : llvm::instructions(function))
    if (handlesX87(instruction))
      users.push_back(&instruction);
  for (Instruction *user : users) {
    if (!onlyMoves(*user))
      return llvm::createStringError("'" + function.getName() +
                                     "' computes with an 80-bit float, which a GPU can only copy");
    user->dropPoisonGeneratingAnnotations();
    if (llvm::isa<llvm::FPMathOperator>(user))
      user->copyFastMathFlags(llvm::FastMathFlags());
    llvm::RemapInstruction(user, constants,
                           llvm::RF_NoModuleLevelChanges | llvm::RF_IgnoreMissingLocals, &mapper,
                           &mapper);
  }
  return llvm::Error::success();
}

bool endsWithinByte(Type *type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() > 128 && type->getIntegerBitWidth() % 8;
}

/// Stores the part of what `store` writes that lies at `offset`, with integers in whole bytes.
void storeWholeBytes(llvm::StoreInst &store, Value *part, uint64_t offset) {
  llvm::IRBuilder<> ir(&store);
  const llvm::DataLayout &layout = store.getDataLayout();
  Type *type = part->getType();
  if (type->isAggregateType() && mentions(type, endsWithinByte)) {
    auto *record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; i < (record ? record->getNumElements() : type->getArrayNumElements()); ++i)
      storeWholeBytes(store, ir.CreateExtractValue(part, i),
                      offset + (record ? layout.getStructLayout(record)->getElementOffset(i)
                                       : i * layout.getTypeAllocSize(type->getArrayElementType())));
    return;
  }
  if (endsWithinByte(type))
    part = ir.CreateZExt(part, ir.getIntNTy(layout.getTypeStoreSizeInBits(type)));
  ir.CreateAlignedStore(part, ir.CreatePtrAdd(store.getPointerOperand(), ir.getInt64(offset)),
                        llvm::commonAlignment(store.getAlign(), offset), store.isVolatile());
}

} // namespace

llvm::Error legalizeOddTypes(llvm::Module &module) {
  for (const llvm::Function &function : module)
    if (mentionsX87(function.getFunctionType()))
      return llvm::createStringError("'" + function.getName() +
                                     "' takes or returns an 80-bit float, which PTX cannot pass");
  for (llvm::Function &function : module) {
    if (llvm::Error error = moveX87AsIntegers(function))
      return error;
    for (Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
          store && mentions(store->getValueOperand()->getType(), endsWithinByte)) {
        storeWholeBytes(*store, store->getValueOperand(), 0);
        store->eraseFromParent();
      }
  }
  return llvm::Error::success();
}

} // namespace davit::gpu
