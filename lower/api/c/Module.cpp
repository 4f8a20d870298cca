// Whole modules: making, reading, printing, verifying and lowering them.

#include "analysis/Nesting.h"
#include "lower/api/c/Session.h"

#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Support/raw_ostream.h>

using namespace davit;

DavitModuleRef davitCreateModule(DavitContextRef context) {
  return context ? new DavitOpaqueModule(context->settings) : nullptr;
}

void davitDisposeModule(DavitModuleRef module) {
  if (module && (module->fragment || module->isLowering))
    module->fail("a fragment, or a module that is being lowered, cannot be disposed of");
  else
    delete module;
}

bool davitParse(DavitModuleRef module, const char *text, size_t size, const char *fileName) {
  return c::canBuild(module) && module->hasArray(text, size, "the text") &&
         module->has(fileName, "the file name") &&
         module->settings->show(parse(module->ir(), {text ? text : "", size}, fileName));
}

bool davitPrint(DavitModuleRef module, DavitWriter write, void *data) {
  if (!module || !write)
    return module && module->settings->refuse("the writer is null");
  std::string text;
  llvm::raw_string_ostream stream(text);
  print(module->ir(), stream, {.locations = module->settings->lower.debugInfo});
  write(data, text.data(), text.size());
  return true;
}

bool davitVerify(DavitModuleRef module) {
  return module && module->isWhole() &&
         module->settings->show(verify(module->ir(), module->settings->lower.threads)) &&
         module->settings->show(checkNesting(module->ir()));
}

bool c::lowerInto(Session &session, llvm::Module &host) {
  assert(!session.fragment && session.openRegions.empty() && "the caller has checked isWhole");
  const llvm::SaveAndRestore lowering(session.isLowering, true);
  session.settings->applyTo(session.ir());
  return session.settings->show(lower(session.ir(), host, session.settings->lower));
}
