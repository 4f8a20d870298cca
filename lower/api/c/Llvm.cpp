// The calls that share LLVM's objects with the host: lowering, in place or not, and host ops.

#include "lower/api/c/Session.h"

#include <davit-c/LLVM.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace davit;

namespace {

bool isFragment(c::Session *session) {
  if (!c::canBuild(session))
    return false;
  if (!session->fragment)
    session->fail("only a fragment, which davitLowerInPlace makes, can use what is the host's");
  return session->fragment != nullptr;
}

bool isInCallback(c::Session *session, llvm::StringRef function) {
  if (session && !session->call)
    session->fail(function + " is for the callback of a 'host' op");
  return session && session->call;
}

llvm::SmallVector<llvm::Value *> valuesOf(const LLVMValueRef *values, size_t count) {
  llvm::SmallVector<llvm::Value *> unwrapped;
  for (LLVMValueRef value : llvm::ArrayRef(values, count))
    unwrapped.push_back(llvm::unwrap(value));
  return unwrapped;
}

llvm::Value *runCallback(DavitModuleRef module, HostCall &call, DavitHostCallback callback,
                         void *data) {
  const llvm::SaveAndRestore running(module->call, &call);
  llvm::SmallVector<LLVMValueRef> arguments;
  for (llvm::Value *operand : call.operands())
    arguments.push_back(llvm::wrap(operand));
  // The cast is safe: lowering always uses `IRBuilder<>`, the class behind `LLVMBuilderRef`.
  LLVMBuilderRef builder = llvm::wrap(static_cast<llvm::IRBuilder<> *>(&call.builder()));
  return llvm::unwrap(callback(data, module, builder, arguments.data(), arguments.size()));
}

} // namespace

bool davitLower(DavitModuleRef module, LLVMModuleRef host) {
  if (!module || !module->isWhole())
    return false;
  return host ? c::lowerInto(*module, *llvm::unwrap(host))
              : module->settings->refuse("the host's module is null");
}

bool davitLowerInPlace(DavitContextRef context, LLVMBuilderRef host, DavitFragmentBuilder build,
                       void *data) {
  if (!context)
    return false;
  const std::shared_ptr<const c::Settings> settings = context->settings;
  if (!host || !build)
    return settings->refuse(host ? "the fragment's builder is null" : "the host's builder is null");
  std::optional<DavitOpaqueModule> session;
  const auto buildFragment = [&](Fragment &fragment) {
    session.emplace(settings, fragment);
    build(data, &*session);
    session->isClosed();
    while (!session->openRegions.empty())
      davitEndRegion(&*session);
    settings->applyTo(session->ir());
    session->isLowering = true;
  };
  return settings->show(lowerInPlace(*llvm::unwrap(host), buildFragment, settings->lower));
}

DavitValueRef davitUse(DavitModuleRef fragment, LLVMValueRef value) {
  if (!isFragment(fragment) || !fragment->has(value, "the host's value"))
    return nullptr;
  return fragment->wrap(fragment->fragment->use(llvm::unwrap(value)));
}

DavitTypeRef davitUseType(DavitModuleRef fragment, LLVMTypeRef type) {
  if (!isFragment(fragment) || !fragment->has(type, "the host's type"))
    return nullptr;
  if (llvm::unwrap(type)->isVoidTy())
    fragment->fail("void is no type in Davit's IR; leave the field out");
  return fragment->wrap(fragment->fragment->type(llvm::unwrap(type)));
}

void davitSetCallback(DavitModuleRef module, DavitOpRef op, DavitHostCallback callback, void *data,
                      unsigned regions) {
  const c::Draft *draft = c::unbuilt(module, op);
  if (!draft)
    return;
  if (draft->fields->code() != OpCode::Host)
    return module->fail("only a 'host' op has a callback");
  if (!callback)
    return module->fail("the callback is null");
  if (regions > UINT16_MAX)
    return module->fail("an op has at most " + llvm::Twine(UINT16_MAX) + " regions");
  const int64_t number = module->ir().addCallback(
      [=](HostCall &call) { return runCallback(module, call, callback, data); });
  davitAddInteger(module, op, "callback", number);
  module->get(op)->hostRegions = regions;
}

LLVMValueRef davitCreateSlot(DavitModuleRef module, LLVMTypeRef type) {
  if (!isInCallback(module, __func__))
    return nullptr;
  llvm::IRBuilderBase &b = module->call->builder();
  llvm::Type *wanted = llvm::unwrap(type);
  if (wanted && wanted->isSized() && &wanted->getContext() == &b.getContext())
    return llvm::wrap(module->call->createSlot(wanted));
  module->fail("a slot needs a type that has a size, in the builder's context");
  // Return poison, not null: the callback will pass the result to LLVM, which would crash on null.
  return llvm::wrap(llvm::PoisonValue::get(b.getPtrTy()));
}

void davitEmitRegion(DavitModuleRef module, unsigned index, const LLVMValueRef *arguments,
                     size_t count) {
  if (!isInCallback(module, __func__) ||
      !module->hasArray(arguments, count, "the array of arguments"))
    return;
  module->call->emitRegion(index, valuesOf(arguments, count));
}

LLVMValueRef davitEmitCancellableRegion(DavitModuleRef module, unsigned index,
                                        const LLVMValueRef *arguments, size_t count) {
  if (!isInCallback(module, __func__))
    return nullptr;
  if (!module->hasArray(arguments, count, "the array of arguments"))
    return llvm::wrap(module->call->builder().getFalse());
  return llvm::wrap(module->call->emitCancellableRegion(index, valuesOf(arguments, count)));
}

void davitFail(DavitModuleRef module, const char *message) {
  if (module && module->has(message, "the message"))
    module->fail(message);
}
