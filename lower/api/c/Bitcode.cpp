// Lowers into bitcode that came as bytes, in an LLVM context that the caller never sees.

#include "lower/api/HostInput.h"
#include "lower/api/Marks.h"
#include "lower/api/c/Session.h"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Module.h>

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

llvm::Expected<std::unique_ptr<llvm::Module>> readHost(llvm::StringRef bitcode,
                                                       llvm::LLVMContext &context) {
  if (bitcode.empty())
    return std::make_unique<llvm::Module>("davit", context);
  return readHostBitcode({bitcode, "host"}, context);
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
  const auto lowerBoth = hasMarks(**host) ? lowerMarksOf : lowerInto;
  return lowerBoth(*session, **host) && settings.show(fromLlvm) && finish(**host);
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
