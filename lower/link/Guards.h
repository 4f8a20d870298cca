// Makes any linker refuse a file that was built for another device than the image, even a file that
// the device link never saw. Linkers refuse a symbol that is thread-local in one file and not in
// another, so the registration object defines the markers of all other devices as thread-local.
//
// A clash of two strong symbols would give a better message. But each object would then need a
// strong symbol, and a JIT, which ignores COMDAT groups, could not load two objects for one device.

#pragma once

#include "lower/link/InputFiles.h"

#include <llvm/IR/Module.h>

namespace davit {

void addGuards(llvm::Module &registration, llvm::StringRef device, llvm::ArrayRef<InputFile> files);

} // namespace davit
