#include "lower/offload/DeviceBitcode.h"

#include <llvm/Bitcode/BitcodeWriter.h>

namespace davit {

// The device link reads no symbol table, and making one would take LLVM's assembler.
std::string writeDeviceBitcode(const llvm::Module &module) {
  llvm::SmallVector<char, 0> bytes;
  {
    llvm::BitcodeWriter writer(bytes);
    writer.writeModule(module);
    writer.writeStrtab();
  }
  return {bytes.begin(), bytes.end()};
}

} // namespace davit
