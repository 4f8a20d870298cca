// LLVM's bitcode writer brings more than a megabyte of LLVM into a static link. So it is used by
// this file alone, which only the entry points that can be given a device refer to.

#pragma once

#include <string>

namespace llvm {
class Module;
} // namespace llvm

namespace davit {

std::string writeDeviceBitcode(const llvm::Module &module);
/// That function, or null where the options cannot name a device.
using DeviceWriter = decltype(&writeDeviceBitcode);

} // namespace davit
