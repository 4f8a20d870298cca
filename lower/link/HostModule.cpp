#include "lower/link/HostModule.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace davit {
namespace {

using llvm::GlobalVariable;

void eraseGlobals(llvm::Module &host, llvm::ArrayRef<GlobalVariable *> globals) {
  llvm::SmallPtrSet<llvm::Constant *, 8> doomed(llvm::from_range, globals);
  llvm::removeFromUsedLists(host, [&](llvm::Constant *used) { return doomed.contains(used); });
  for (GlobalVariable *global : globals) {
    global->removeDeadConstantUsers();
    global->eraseFromParent();
  }
}

} // namespace

llvm::SmallVector<GlobalVariable *> globalsIn(llvm::Module &host, llvm::StringRef section) {
  llvm::SmallVector<GlobalVariable *> globals;
  for (GlobalVariable &global : host.globals())
    if (global.hasInitializer() && global.getSection() == section)
      globals.push_back(&global);
  return globals;
}

llvm::Error addDeviceCode(DeviceProgram &program, llvm::Module &host, size_t known) {
  const llvm::SmallVector<GlobalVariable *> containers = globalsIn(host, format::codeSection);
  for (GlobalVariable *container : llvm::drop_begin(containers, known)) {
    auto *bytes = llvm::dyn_cast<llvm::ConstantDataArray>(container->getInitializer());
    if (llvm::Error error =
            program.addContainer({bytes ? bytes->getRawDataValues() : "", host.getName()}))
      return llvm::createFileError(host.getName(), std::move(error));
  }
  return llvm::Error::success();
}

void eraseDeviceCode(llvm::Module &host) {
  if (llvm::NamedMDNode *list = host.getNamedMetadata("llvm.embedded.objects"))
    host.eraseNamedMetadata(list);
  eraseGlobals(host, globalsIn(host, format::codeSection));
}

llvm::SmallVector<llvm::Constant *> takeEntries(llvm::Module &host) {
  llvm::SmallVector<GlobalVariable *> entries = globalsIn(host, format::entrySection);
  auto values = llvm::map_to_vector(entries, [](auto *entry) { return entry->getInitializer(); });
  eraseGlobals(host, entries);
  return values;
}

} // namespace davit
