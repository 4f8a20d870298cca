// Makes any linker refuse a file that was built for another device than the image, even one that
// the device link never saw. Linkers refuse a symbol that is thread-local in one file and not in
// another, so the registration object defines the markers of all other devices as thread-local.
//
// A clash of two strong symbols would give a better message, but then each object would need one,
// and a JIT, which knows no section groups, could not load two objects for the same device.

#pragma once

#include "lower/link/InputFiles.h"

namespace llvm {
class Module;
} // namespace llvm

namespace davit {

void addGuards(llvm::Module &registration, llvm::StringRef device, llvm::ArrayRef<InputFile> files);

} // namespace davit
