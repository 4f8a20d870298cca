// Spells initializers as bytes and addresses. LLVM's NVPTX back end writes 16-bit floats as zero,
// drops the padding of vectors, quiets signalling NaNs, and has no type for other numbers.

#include "lower/link/gpu/Legalize.h"

#include <llvm/IR/Constants.h>

namespace davit::gpu {
namespace {

using llvm::Constant;

/// Whether the back end can be trusted with the type.
bool hasPtxForm(llvm::Type *type) {
  if (type->isIntegerTy())
    return llvm::is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
  return type->isPointerTy() ||
         (type->isAggregateType() && llvm::all_of(type->subtypes(), hasPtxForm));
}

/// Rebuilds a constant as a packed struct of bytes, addresses and runs of zeros.
class Relayout {
public:
  explicit Relayout(const llvm::Module &module)
      : context(module.getContext()), layout(module.getDataLayout()) {}

  Constant *run(Constant *value) {
    place(value, 0);
    padTo(layout.getTypeAllocSize(value->getType()));
    flush();
    return llvm::ConstantStruct::getAnon(context, parts, /*Packed=*/true);
  }

private:
  /// A gap of this many bytes becomes a part of its own, which takes no memory in the compiler.
  static constexpr uint64_t longGap = 256;

  void place(Constant *value, uint64_t offset) {
    llvm::Type *type = value->getType();
    if (value->isNullValue() || llvm::isa<llvm::UndefValue>(value))
      return;
    padTo(offset);
    if (auto *numbers = llvm::dyn_cast<llvm::ConstantDataSequential>(value))
      return llvm::append_range(bytes, numbers->getRawDataValues());
    if (const std::optional<llvm::APInt> bits = bitsOf(value)) {
      const unsigned size = layout.getTypeStoreSize(type);
      bytes.resize(bytes.size() + size);
      return llvm::StoreIntToMemory(*bits, bytes.end() - size, size);
    }
    if (!value->getAggregateElement(0U)) // an address, or an expression over one
      return append(value);
    auto *record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; Constant *member = value->getAggregateElement(i); ++i)
      place(member, offset + (record ? layout.getStructLayout(record)->getElementOffset(i)
                                     : i * layout.getTypeAllocSize(member->getType())));
  }

  /// The bits of a number, or of a vector of numbers, whose elements have no padding between them.
  std::optional<llvm::APInt> bitsOf(Constant *value) const {
    llvm::Type *type = value->getType();
    if (type->isAggregateType())
      return std::nullopt;
    llvm::APInt bits(layout.getTypeSizeInBits(type), 0);
    if (value->isNullValue() || llvm::isa<llvm::UndefValue>(value))
      return bits;
    if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
      for (unsigned i = 0; i < vector->getNumElements(); ++i) {
        Constant *element = value->getAggregateElement(i);
        const std::optional<llvm::APInt> part = element ? bitsOf(element) : std::nullopt;
        if (!part)
          return std::nullopt;
        bits.insertBits(*part, i * part->getBitWidth());
      }
      return bits;
    }
    if (auto *real = llvm::dyn_cast<llvm::ConstantFP>(value))
      return real->getValueAPF().bitcastToAPInt();
    if (auto *integer = llvm::dyn_cast<llvm::ConstantInt>(value))
      return integer->getValue();
    return std::nullopt;
  }

  void padTo(uint64_t offset) {
    assert(offset >= end + bytes.size() && "parts are placed in order and do not overlap");
    const uint64_t gap = offset - end - bytes.size();
    if (gap < longGap)
      bytes.append(gap, 0);
    else
      append(Constant::getNullValue(llvm::ArrayType::get(llvm::Type::getInt8Ty(context), gap)));
  }

  void append(Constant *part) {
    flush();
    parts.push_back(part);
    end += layout.getTypeAllocSize(part->getType());
  }

  void flush() {
    if (bytes.empty())
      return;
    parts.push_back(llvm::ConstantDataArray::get(context, bytes));
    end += bytes.size();
    bytes.clear();
  }

  llvm::LLVMContext &context;
  const llvm::DataLayout &layout;
  llvm::SmallVector<Constant *> parts;
  /// Where `parts` end, and the bytes that follow them.
  uint64_t end = 0;
  llvm::SmallVector<uint8_t, 0> bytes;
};

} // namespace

void spellOutInitializers(llvm::Module &module) {
  for (llvm::GlobalVariable &variable : module.globals()) {
    if (!variable.hasInitializer())
      continue;
    // The optimizer has counted on this alignment, and the back end would write the type's.
    if (!variable.getAlign())
      variable.setAlignment(module.getDataLayout().getPreferredAlign(&variable));
    if (hasPtxForm(variable.getValueType()))
      continue;
    Constant *spelled = Relayout(module).run(variable.getInitializer());
    const bool isUndefined = llvm::isa<llvm::UndefValue>(variable.getInitializer());
    variable.replaceInitializer(isUndefined ? llvm::UndefValue::get(spelled->getType()) : spelled);
  }
}

} // namespace davit::gpu
