#include "lower/link/Guards.h"

#include "lower/device/DeviceFormat.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>

namespace davit {

void addGuards(llvm::Module &registration, llvm::StringRef device,
               llvm::ArrayRef<InputFile> files) {
  // If no file is tied to the device, the program may still be linked with files for any other.
  if (llvm::none_of(files, [&](const InputFile &file) { return file.device == device; }))
    return;
  llvm::SmallSetVector<llvm::StringRef, 4> others;
  for (const llvm::StringRef known : {"none", "cpu", "simt"})
    others.insert(known);
  for (const InputFile &file : files)
    if (!file.device.empty())
      others.insert(file.device);
  others.remove(device);

  llvm::Type *byte = llvm::Type::getInt8Ty(registration.getContext());
  for (const llvm::StringRef other : others) {
    auto *guard = new llvm::GlobalVariable(
        registration, byte, /*isConstant=*/false, llvm::GlobalValue::ExternalLinkage,
        llvm::Constant::getNullValue(byte), format::markerOf(other));
    guard->setThreadLocal(true);
    guard->setComdat(registration.getOrInsertComdat(guard->getName()));
  }
}

} // namespace davit
