#include "lower/api/HostInput.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Verifier.h>

namespace davit {

llvm::Error verifyHost(const llvm::Module &host) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(host, &stream))
    return llvm::createStringError(llvm::StringRef(faults).rtrim());
  return llvm::Error::success();
}

// LLVM's `materializeAll` aborts on an invalid module that has debug info. So the functions are
// read one by one, and the module is verified before that call.
llvm::Expected<std::unique_ptr<llvm::Module>> readHostBitcode(llvm::MemoryBufferRef bitcode,
                                                              llvm::LLVMContext &context) {
  auto host = llvm::getLazyBitcodeModule(bitcode, context);
  if (!host)
    return host;
  for (llvm::Function &function : **host)
    if (llvm::Error error = function.materialize())
      return error;
  if (llvm::Error error = verifyHost(**host))
    return error;
  if (llvm::Error error = (*host)->materializeAll())
    return error;
  return host;
}

} // namespace davit
