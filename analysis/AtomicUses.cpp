#include "analysis/AtomicUses.h"

#include "ir/Queries.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

namespace davit {
namespace {

Value atomicAddressOf(Op op) {
  for (const Value address : {op.as<AtomicReadOp>().address(), op.as<AtomicWriteOp>().address(),
                              op.as<AtomicUpdateOp>().address(), op.as<AtomicCompareOp>().address(),
                              op.as<AtomicRmwOp>().address(), op.as<CmpXchgOp>().address()})
    if (address)
      return address;
  return {};
}

} // namespace

llvm::DenseSet<Value> findAtomicObjects(const Module &module) {
  llvm::SetVector<Value> found;
  // For each parameter, what the calls pass for it.
  llvm::DenseMap<Value, llvm::SmallVector<Value, 1>> passed;
  const auto visit = [&](Op op) {
    if (const Value address = atomicAddressOf(op))
      found.insert(objectAt(address));
    const auto call = op.as<CallOp>();
    const Op callee = call ? module.lookup(call.callee().symbol()) : Op();
    if (!callee.is<FuncOp>() || !hasBody(callee))
      return;
    for (const auto [argument, parameter] :
         llvm::zip(call.arguments(), callee.region(0).entry().arguments()))
      if (argument.type().is(Type::Pointer))
        passed[parameter].push_back(objectAt(argument));
  };
  for (const Op topLevel : module.ops())
    topLevel.walk(visit);
  for (size_t i = 0; i < found.size(); ++i)
    found.insert_range(passed.lookup(found[i]));
  return {found.begin(), found.end()};
}

} // namespace davit
