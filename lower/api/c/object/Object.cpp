// The calls that need LLVM's code generator. They are a separate library so that it is optional.

#include "lower/api/c/Session.h"
#include "lower/codegen/Codegen.h"

#include <davit-c/LLVM.h>

using namespace davit;

static llvm::Expected<std::string> compile(llvm::Module &host, unsigned level) {
  auto machine = createTargetMachine(host, level);
  if (!machine)
    return machine.takeError();
  if (llvm::Error error = optimize(host, **machine))
    return error;
  return emitObject(host, **machine);
}

bool davitWriteObject(DavitModuleRef module, const char *hostBitcode, size_t size,
                      DavitWriter write, void *data) {
  return c::lowerWithBitcode(module, hostBitcode, size, write, [&](llvm::Module &host) {
    const c::Settings &settings = *module->settings;
    if (settings.linksDevices && !settings.show(linkDeviceCode(host, settings.link)))
      return false;
    llvm::Expected<std::string> object = compile(host, settings.link.optimization);
    if (!object)
      return settings.refuse(toString(object.takeError()));
    write(data, object->data(), object->size());
    return true;
  });
}

bool davitLinkDeviceCode(DavitContextRef context, LLVMModuleRef host) {
  if (!context)
    return false;
  const c::Settings &settings = *context->settings;
  return host ? settings.show(linkDeviceCode(*llvm::unwrap(host), settings.link))
              : settings.refuse("the host's module is null");
}
