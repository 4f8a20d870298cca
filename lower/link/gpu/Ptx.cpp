// Emits PTX, after rewriting the variables and names that PTX or LLVM's back end cannot handle.

#include "lower/link/gpu/Legalize.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace davit::gpu {
namespace {

using llvm::Constant;
using llvm::GlobalVariable;
using llvm::StringRef;

bool hasPtxForm(llvm::Type *type) {
  if (type->isIntegerTy())
    return llvm::is_contained({8U, 16U, 32U, 64U}, type->getIntegerBitWidth());
  if (type->isFloatingPointTy())
    return type->getScalarSizeInBits() <= 64;
  return llvm::all_of(type->subtypes(), hasPtxForm);
}

bool mentionsX87(llvm::Type *type) {
  return type->isX86_FP80Ty() || llvm::any_of(type->subtypes(), mentionsX87);
}

/// Rebuilds a constant as a packed struct, with bytes for each number that PTX has no type for.
class Relayout {
public:
  explicit Relayout(const llvm::Module &module)
      : context(module.getContext()), layout(module.getDataLayout()) {}

  Constant *run(Constant *value) {
    place(value, 0);
    padTo(layout.getTypeAllocSize(value->getType()));
    return llvm::ConstantStruct::getAnon(context, parts, /*Packed=*/true);
  }

private:
  void place(Constant *value, uint64_t offset) {
    llvm::Type *type = value->getType();
    if (value->isNullValue() || llvm::isa<llvm::UndefValue>(value))
      return;
    if (hasPtxForm(type) || !type->isAggregateType()) {
      padTo(offset);
      append(hasPtxForm(type) ? value : bytesOf(value));
      return;
    }
    auto *record = llvm::dyn_cast<llvm::StructType>(type);
    for (unsigned i = 0; Constant *member = value->getAggregateElement(i); ++i)
      place(member, offset + (record ? layout.getStructLayout(record)->getElementOffset(i)
                                     : i * layout.getTypeAllocSize(member->getType())));
  }

  Constant *bytesOf(Constant *number) const {
    llvm::Type *type = number->getType();
    auto *bits = llvm::dyn_cast_or_null<llvm::ConstantInt>(llvm::ConstantFoldCastOperand(
        llvm::Instruction::BitCast, number,
        llvm::IntegerType::get(context, layout.getTypeSizeInBits(type)), layout));
    if (!bits) // a constant expression over an address
      return number;
    llvm::SmallVector<uint8_t> bytes(layout.getTypeStoreSize(type));
    llvm::StoreIntToMemory(bits->getValue(), bytes.data(), bytes.size());
    return llvm::ConstantDataArray::get(context, bytes);
  }

  void padTo(uint64_t offset) {
    assert(offset >= end && "parts are placed in order and do not overlap");
    if (offset > end)
      append(Constant::getNullValue(
          llvm::ArrayType::get(llvm::Type::getInt8Ty(context), offset - end)));
  }

  void append(Constant *part) {
    parts.push_back(part);
    end += layout.getTypeAllocSize(part->getType());
  }

  llvm::LLVMContext &context;
  const llvm::DataLayout &layout;
  llvm::SmallVector<Constant *> parts;
  uint64_t end = 0;
};

// Initializers may refer to each other in a cycle, as the type info of a linked list does. PTX then
// needs a forward declaration, which LLVM does not emit. So the reference goes to an external
// stand-in whose name has this suffix, and `declareAhead` removes the suffix from the PTX text.
constexpr llvm::StringLiteral aheadSuffix = "$davit_ahead";

llvm::SmallVector<GlobalVariable *> variablesIn(Constant *initializer) {
  llvm::SmallVector<GlobalVariable *> variables;
  llvm::SmallSetVector<Constant *, 8> parts;
  parts.insert(initializer);
  for (size_t i = 0; i < parts.size(); ++i) {
    if (auto *variable = llvm::dyn_cast<GlobalVariable>(parts[i]))
      variables.push_back(variable);
    else if (!llvm::isa<llvm::GlobalValue>(parts[i]))
      for (llvm::Value *operand : parts[i]->operands())
        parts.insert(llvm::cast<Constant>(operand));
  }
  return variables;
}

Constant *standInFor(GlobalVariable &variable) {
  variable.setLinkage(GlobalVariable::ExternalLinkage); // to match the `.extern` declaration
  variable.setName(format::identifierOf(variable.getName()));
  llvm::Module &module = *variable.getParent();
  const std::string name = (variable.getName() + aheadSuffix).str();
  if (GlobalVariable *known = module.getNamedGlobal(name))
    return known;
  return new GlobalVariable(module, variable.getValueType(), /*isConstant=*/false,
                            GlobalVariable::ExternalLinkage, nullptr, name, nullptr,
                            GlobalVariable::NotThreadLocal, variable.getAddressSpace());
}

/// Searches depth first. `isOpen` holds the visited variables, with true for those on the path.
void breakCircles(GlobalVariable &variable, llvm::DenseMap<GlobalVariable *, bool> &isOpen) {
  if (!variable.hasInitializer() || !isOpen.try_emplace(&variable, true).second)
    return;
  llvm::ValueToValueMapTy standIns;
  for (GlobalVariable *target : variablesIn(variable.getInitializer())) {
    if (isOpen.lookup(target))
      standIns[target] = standInFor(*target);
    else
      breakCircles(*target, isOpen);
  }
  if (!standIns.empty())
    variable.setInitializer(llvm::MapValue(variable.getInitializer(), standIns));
  isOpen[&variable] = false;
}

/// Turns the stand-ins into forward declarations, which ptxas wants spelled like the definitions.
std::string declareAhead(StringRef ptx) {
  llvm::StringMap<StringRef> heads;
  for (StringRef line : llvm::split(ptx, '\n'))
    if (StringRef head = line.split(" = ").first; head.consume_front(".visible "))
      heads[head.rsplit(' ').second.split('[').first] = head;

  std::string text;
  for (StringRef line : llvm::split(ptx, '\n')) {
    if (line.starts_with(".extern ") && line.contains(aheadSuffix))
      text += (".extern " + heads[line.split(aheadSuffix).first.rsplit(' ').second] + ";").str();
    else
      for (StringRef piece : llvm::split(line, aheadSuffix))
        text += piece;
    text += '\n';
  }
  return text;
}

} // namespace

llvm::Expected<std::string> emitPtx(llvm::Module &module, llvm::TargetMachine &machine) {
  for (const llvm::Function &function : module)
    if (mentionsX87(function.getFunctionType()))
      return llvm::createStringError("'" + function.getName() +
                                     "' takes or returns an 80-bit float, which PTX cannot pass");
  for (llvm::GlobalValue &value : module.global_values())
    if (format::isReserved(value.getName()))
      value.setName(format::identifierOf(value.getName()));
  // Drop stack protectors that came from the host: a GPU has no `__stack_chk_fail` to call.
  for (llvm::Function &function : module)
    for (StringRef protector : {"ssp", "sspstrong", "sspreq"})
      function.removeFnAttr(llvm::Attribute::getAttrKindFromName(protector));

  llvm::DenseMap<GlobalVariable *, bool> isOpen;
  for (GlobalVariable &variable : module.globals()) {
    if (variable.hasInitializer() && !hasPtxForm(variable.getValueType())) {
      variable.setAlignment(module.getDataLayout().getPreferredAlign(&variable));
      variable.replaceInitializer(Relayout(module).run(variable.getInitializer()));
    }
    breakCircles(variable, isOpen);
  }
  llvm::Expected<std::string> ptx = emitAssembly(module, machine);
  if (!ptx)
    return ptx.takeError();
  return declareAhead(*ptx);
}

} // namespace davit::gpu
