// The note's first operand describes the callback. Each later one holds a global or a diagnostic.

#include "lower/scalar/CallbackNote.h"

namespace davit {
namespace {

using llvm::MDNode;
using llvm::MDString;

constexpr llvm::StringLiteral noteName = "davit.running_callback";

llvm::Metadata *number(llvm::LLVMContext &context, unsigned value) {
  return llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(context, llvm::APInt(32, value)));
}

unsigned numberAt(const MDNode &node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

llvm::StringRef textAt(const MDNode &node, unsigned index) {
  return llvm::cast<MDString>(node.getOperand(index))->getString();
}

void append(llvm::Module &module, llvm::ArrayRef<llvm::Metadata *> fields) {
  llvm::NamedMDNode *note = module.getNamedMetadata(noteName);
  assert(note && "a callback is running");
  note->addOperand(MDNode::get(module.getContext(), fields));
}

} // namespace

CallbackNote::CallbackNote(llvm::Module &output, const RunningCallback &callback)
    : note(output.getOrInsertNamedMetadata(noteName)), ofOuterCallback(note->operands()) {
  llvm::LLVMContext &context = output.getContext();
  note->clearOperands();
  append(output, {number(context, callback.depth), llvm::ValueAsMetadata::get(callback.function),
                  MDString::get(context, callback.device), number(context, callback.isInsideKernel),
                  number(context, callback.allowsConstructs)});
}

CallbackNote::~CallbackNote() {
  note->clearOperands();
  for (MDNode *operand : ofOuterCallback)
    note->addOperand(operand);
  if (ofOuterCallback.empty())
    note->eraseFromParent();
}

llvm::SmallPtrSet<llvm::GlobalValue *, 8> CallbackNote::collect(ModuleLowering &outer,
                                                                Location origin) {
  llvm::SmallPtrSet<llvm::GlobalValue *, 8> globals;
  for (const MDNode *item : llvm::drop_begin(note->operands())) {
    if (item->getNumOperands() > 1)
      outer.diagnostics.add({Severity(numberAt(*item, 0)), textAt(*item, 1).str(),
                             numberAt(*item, 2), numberAt(*item, 3), textAt(*item, 4).str()});
    else if (auto *added =
                 llvm::mdconst::dyn_extract_or_null<llvm::GlobalValue>(item->getOperand(0));
             added && globals.insert(added).second)
      outer.changes.adopt(added, origin);
  }
  MDNode *description = note->getOperand(0);
  note->clearOperands();
  note->addOperand(description);
  return globals;
}

std::optional<RunningCallback> runningCallback(const llvm::Module &module) {
  const llvm::NamedMDNode *note = module.getNamedMetadata(noteName);
  if (!note)
    return std::nullopt;
  const MDNode &node = *note->getOperand(0);
  return RunningCallback{numberAt(node, 0),
                         llvm::mdconst::extract<llvm::Function>(node.getOperand(1)),
                         textAt(node, 2), numberAt(node, 3) != 0, numberAt(node, 4) != 0};
}

void handToOuterLowering(llvm::Module &module, const Diagnostic &diagnostic) {
  llvm::LLVMContext &context = module.getContext();
  append(module, {number(context, unsigned(diagnostic.severity)),
                  MDString::get(context, diagnostic.file), number(context, diagnostic.line),
                  number(context, diagnostic.column), MDString::get(context, diagnostic.message)});
}

void handToOuterLowering(llvm::GlobalValue &added) {
  append(*added.getParent(), llvm::ValueAsMetadata::get(&added));
}

} // namespace davit
