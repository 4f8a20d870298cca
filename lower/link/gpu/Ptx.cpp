// Emits PTX, after rewriting the variables and names that PTX or LLVM's back end cannot handle.

#include "lower/link/gpu/Legalize.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

namespace davit::gpu {
namespace {

using llvm::Constant;
using llvm::GlobalVariable;
using llvm::StringRef;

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

/// LLVM passes an integer of 65 to 127 bits as `.b128`, which needs PTX 8.3. It accesses such a
/// parameter in halves, so an array of bytes does as well.
std::string passAsBytes(StringRef ptx) {
  constexpr StringRef wide = ".param .b128 ";
  std::string text;
  for (size_t at = 0; (at = ptx.find(wide)) != StringRef::npos;) {
    const size_t end = ptx.find_first_of(",;)\n", at);
    text +=
        (ptx.take_front(at) + ".param .align 16 .b8 " + ptx.slice(at + wide.size(), end) + "[16]")
            .str();
    ptx = ptx.substr(end);
  }
  return text + ptx.str();
}

} // namespace

llvm::Expected<std::string> emitPtx(llvm::Module &module, llvm::TargetMachine &machine) {
  if (llvm::Error error = legalizeOddTypes(module))
    return error;
  for (llvm::GlobalValue &value : module.global_values())
    if (format::isReserved(value.getName()))
      value.setName(format::identifierOf(value.getName()));
  // Drop stack protectors that came from the host: a GPU has no `__stack_chk_fail` to call.
  for (llvm::Function &function : module)
    for (StringRef protector : {"ssp", "sspstrong", "sspreq"})
      function.removeFnAttr(llvm::Attribute::getAttrKindFromName(protector));

  spellOutInitializers(module);
  llvm::DenseMap<GlobalVariable *, bool> isOpen;
  for (GlobalVariable &variable : module.globals())
    breakCircles(variable, isOpen);
  llvm::Expected<std::string> ptx = emitAssembly(module, machine);
  if (!ptx)
    return ptx.takeError();
  return passAsBytes(declareAhead(*ptx));
}

} // namespace davit::gpu
