#include "lower/link/memory/CallTree.h"

#include "lower/device/DeviceFormat.h"
#include "lower/gpu/DeviceCalls.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>

namespace davit::gpu {

using llvm::Function;

uint64_t frameBytesOf(const Function &function) {
  // For a call, ptxas saves a return address and some registers: about this much in a small
  // function.
  uint64_t bytes = function.hasFnAttribute(format::kernelKey) ? 0 : 48;
  const llvm::DataLayout &layout = function.getDataLayout();
  for (const llvm::Instruction &instruction : function.getEntryBlock())
    if (const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      bytes = llvm::alignTo(bytes, slot->getAlign()) +
              slot->getAllocationSize(layout).value_or(llvm::TypeSize::getZero());
  for (const llvm::Argument &parameter : function.args())
    if (parameter.hasByValAttr())
      bytes += layout.getTypeAllocSize(parameter.getParamByValType());
  return bytes;
}

CallTree::CallTree(llvm::Module &module, const CallTargets *targets) {
  llvm::CallGraph graph(module);
  for (Function &function : module) {
    graph.getExternalCallingNode()->addCalledFunction(nullptr, graph[&function]);
    llvm::SmallPtrSet<Function *, 8> added;
    for (const llvm::CallBase *call : findAll<llvm::CallBase>(function))
      if (!call->getCalledFunction() && targets)
        for (Function *callee : targets->of(*call))
          if (added.insert(callee).second)
            graph[&function]->addCalledFunction(nullptr, graph[callee]);
  }

  llvm::DenseMap<const llvm::CallGraphNode *, uint32_t> groupOf;
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    const Function *first = component->front()->getFunction();
    if (!first || first->isDeclaration())
      continue;
    Group &group = groups.emplace_back();
    group.isRecursive = component.hasCycle();
    for (const llvm::CallGraphNode *node : *component) {
      group.functions.push_back(node->getFunction());
      for (const auto &[call, callee] : *node)
        if (const auto found = groupOf.find(callee); found != groupOf.end())
          group.callees.push_back(found->second);
    }
    for (const llvm::CallGraphNode *node : *component)
      groupOf[node] = groups.size() - 1;
  }
}

llvm::DenseMap<const Function *, uint64_t>
CallTree::measureStacks(llvm::function_ref<void(const Group &, uint64_t)> prepare) const {
  return addUp<uint64_t>(std::ranges::max, [&](uint64_t &bytes, const Group &group) {
    if (prepare)
      prepare(group, bytes);
    for (const Function *function : group.functions)
      bytes += frameBytesOf(*function);
  });
}

} // namespace davit::gpu
