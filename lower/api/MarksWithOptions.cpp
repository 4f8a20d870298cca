// Apart from Marks.cpp, so that a host which passes no options does not link the device's writer.

#include "lower/api/Marks.h"

namespace davit {

Diagnostics lowerMarks(llvm::Module &module, const LowerOptions &options) {
  return liftAndLower(module, options, writeDeviceBitcode);
}

} // namespace davit
