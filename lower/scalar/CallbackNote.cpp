// The note holds two addresses: the module's, which tells it from a copy, and the callback's.

#include "lower/scalar/CallbackNote.h"

#include "analysis/Constructs.h"
#include "lower/scalar/Alignment.h"
#include "lower/scalar/Site.h"

#include <bit>

namespace davit {
namespace {

constexpr llvm::StringLiteral noteName = "davit.running_callback";

llvm::Metadata *addressOf(const void *object, llvm::LLVMContext &context) {
  return llvm::ConstantAsMetadata::get(
      llvm::ConstantInt::get(context, llvm::APInt(64, std::bit_cast<uintptr_t>(object))));
}

void writeNote(llvm::Module &module, const RunningCallback *callback) {
  llvm::NamedMDNode *note = module.getOrInsertNamedMetadata(noteName);
  if (!callback)
    return note->eraseFromParent();
  llvm::LLVMContext &context = module.getContext();
  note->clearOperands();
  note->addOperand(
      llvm::MDNode::get(context, {addressOf(&module, context), addressOf(callback, context)}));
}

} // namespace

RunningCallback::RunningCallback(FunctionLowering &lowering, HostOp host)
    : fn(lowering), op(host), outer(runningCallback(fn.module.output)),
      depth(outer ? outer->depth + 1 : 1) {
  writeNote(fn.module.output, this);
}

RunningCallback::~RunningCallback() { writeNote(fn.module.output, outer); }

llvm::SmallVector<Op> RunningCallback::enclosingConstructs() const {
  llvm::SmallVector<Op> found;
  for (const RunningCallback *at = this; at;) {
    for (Op around = enclosingConstruct(at->op); around; around = enclosingConstruct(around))
      found.push_back(around);
    const Site &site = at->fn.module.part<Site>();
    at = at->op.topLevel() == site.fragment ? site.caller : nullptr;
  }
  return found;
}

llvm::Align RunningCallback::alignmentOf(const llvm::Value &value) const {
  if (operands.empty())
    for (const Value operand : op.arguments())
      if (!operand.constant())
        operands[fn.value(operand)] = operand;
  return declaredAlignment(fn.module, operands.lookup(&value));
}

RunningCallback *runningCallback(const llvm::Module &module) {
  const llvm::NamedMDNode *note = module.getNamedMetadata(noteName);
  const llvm::MDNode *node = note && note->getNumOperands() == 1 ? note->getOperand(0) : nullptr;
  if (!node || node->getNumOperands() != 2 ||
      node->getOperand(0) != addressOf(&module, module.getContext()))
    return nullptr;
  return std::bit_cast<RunningCallback *>(
      uintptr_t(llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(1))->getZExtValue()));
}

} // namespace davit
