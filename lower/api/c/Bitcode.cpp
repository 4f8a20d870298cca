// Lowers into bitcode that came as bytes, in an LLVM context that the caller never sees.

#include "lower/api/c/Session.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

namespace davit::c {
namespace {

/// Collects LLVM's errors and warnings, which it would otherwise print.
void collect(const llvm::DiagnosticInfo *info, void *diagnostics) {
  if (info->getSeverity() != llvm::DS_Error && info->getSeverity() != llvm::DS_Warning)
    return;
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::DiagnosticPrinterRawOStream printer(stream);
  info->print(printer);
  static_cast<Diagnostics *>(diagnostics)
      ->report(info->getSeverity() == llvm::DS_Error ? Severity::Error : Severity::Warning, {},
               text);
}

/// LLVM's `materializeAll` aborts on an invalid module that has debug info. So the functions are
/// read one by one, and the module is verified before that call.
llvm::Expected<std::unique_ptr<llvm::Module>> readHost(llvm::StringRef bitcode,
                                                       llvm::LLVMContext &context) {
  if (bitcode.empty())
    return std::make_unique<llvm::Module>("davit", context);
  auto host = llvm::getLazyBitcodeModule({bitcode, "host"}, context);
  if (!host)
    return host;
  for (llvm::Function &function : **host)
    if (llvm::Error error = function.materialize())
      return error;
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(**host, &stream))
    return llvm::createStringError(llvm::StringRef(faults).rtrim());
  if (llvm::Error error = (*host)->materializeAll())
    return error;
  return host;
}

} // namespace

bool lowerWithBitcode(Session *session, const char *bitcode, size_t size, DavitWriter write,
                      llvm::function_ref<bool(llvm::Module &)> finish) {
  if (!session || !session->isWhole())
    return false;
  const Settings &settings = *session->settings;
  if (!write || (!bitcode && size != 0))
    return settings.refuse(write ? "the host's bitcode is null" : "the writer is null");

  Diagnostics fromLlvm;
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack(collect, &fromLlvm);
  llvm::Expected<std::unique_ptr<llvm::Module>> host = readHost({bitcode, size}, context);
  if (!host)
    return settings.refuse("cannot read the host's bitcode: " + toString(host.takeError()));
  return lowerInto(*session, **host) && settings.show(fromLlvm) && finish(**host);
}

} // namespace davit::c

bool davitWriteBitcode(DavitModuleRef module, const char *hostBitcode, size_t size,
                       DavitWriter write, void *data) {
  return davit::c::lowerWithBitcode(module, hostBitcode, size, write, [&](llvm::Module &host) {
    std::string bytes;
    llvm::raw_string_ostream stream(bytes);
    llvm::WriteBitcodeToFile(host, stream);
    write(data, bytes.data(), bytes.size());
    return true;
  });
}
