// The calls that write marks into the host's LLVM module, and the lowering of those marks.

#include "lower/api/Marks.h"
#include "lower/api/c/Session.h"
#include "lower/marks/Format.h"

#include <davit-c/LLVM.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SaveAndRestore.h>

using namespace davit;

namespace {

/// Checks the arguments of one call that emits a mark. Each check fails the module if it is false.
class Emission {
public:
  Emission(c::Session *session, LLVMBuilderRef builder)
      : ir(llvm::unwrap(builder)), session(session) {}

  bool isPlaced() const {
    if (!c::canBuild(session) || !session->has(ir, "the host's builder"))
      return false;
    const llvm::BasicBlock *block = ir->GetInsertBlock();
    return holds(block && block->getParent() && block->getModule(),
                 "a mark needs a builder that stands in a function of a module");
  }

  bool takes(llvm::Type *type) const {
    return session->has(type, "the host's type") &&
           holds(&type->getContext() == &ir->getContext() && type->isSized(),
                 "a mark's arguments and result need types with a size, in the builder's context");
  }

  bool takes(llvm::Value *value) const {
    return session->hasResult(value, "the mark's argument") && takes(value->getType());
  }

  bool canEnd(llvm::Value *begin) const {
    if (!session->hasResult(begin, "the begin mark"))
      return false;
    auto *call = llvm::dyn_cast<llvm::CallInst>(begin);
    return holds(call && marks::kindOf(*call) == marks::Kind::Begin && call->getParent() &&
                     call->getFunction() == ir->GetInsertBlock()->getParent(),
                 "davitEndMark takes what davitBeginMark gave in the same function");
  }

  std::optional<Directive> directive(const char *text, const LLVMValueRef *arguments,
                                     size_t count) const {
    if (!isPlaced() || !session->has(text, "the text") ||
        !session->hasArray(arguments, count, "the array of arguments"))
      return std::nullopt;
    Directive result{text};
    for (LLVMValueRef argument : llvm::ArrayRef(arguments, count))
      if (!takes(result.arguments.emplace_back(llvm::unwrap(argument))))
        return std::nullopt;
    return result;
  }

  llvm::IRBuilderBase *const ir;

private:
  bool holds(bool condition, llvm::StringRef otherwise) const {
    if (!condition)
      session->fail(otherwise);
    return condition;
  }

  c::Session *session;
};

/// The result of a failed call. It is not null, since the host will pass it to LLVM.
LLVMValueRef poisonOf(LLVMTypeRef type) {
  llvm::Type *wanted = llvm::unwrap(type);
  return wanted && wanted->isSized() ? llvm::wrap(llvm::PoisonValue::get(wanted)) : nullptr;
}

/// Copies a module that verifies.
Diagnostics copyModule(const Module &from, Module &to) {
  for (int64_t number = 1; const HostCallback *callback = from.callback(number); ++number)
    to.addCallback(*callback);
  std::string text;
  llvm::raw_string_ostream stream(text);
  print(from, stream, {.locations = true});
  return parse(to, text, "");
}

} // namespace

Diagnostics c::Settings::lowerMarks(llvm::Module &host, Module &module) const {
  Diagnostics diagnostics;
  LiftedModule lifted(host, module, diagnostics);
  applyTo(module);
  if (!diagnostics.failed())
    diagnostics.append(lifted.lower(lower));
  return diagnostics;
}

// The marks are lifted into a copy of the module, which so serves any number of hosts.
bool c::lowerMarksOf(Session &session, llvm::Module &host) {
  const Settings &settings = *session.settings;
  const llvm::SaveAndRestore lowering(session.isLowering, true);
  Module combined;
  return settings.show(verify(session.ir(), settings.lower.threads)) &&
         settings.show(copyModule(session.ir(), combined)) &&
         settings.show(settings.lowerMarks(host, combined));
}

LLVMValueRef davitBeginMark(DavitModuleRef module, LLVMBuilderRef builder, const char *text,
                            const LLVMValueRef *arguments, size_t count) {
  const Emission mark(module, builder);
  const std::optional<Directive> directive = mark.directive(text, arguments, count);
  return directive ? llvm::wrap(beginRegion(*mark.ir, *directive).beginMark()) : nullptr;
}

LLVMValueRef davitEndMark(DavitModuleRef module, LLVMBuilderRef builder, LLVMValueRef begin,
                          LLVMTypeRef result, LLVMValueRef yielded) {
  const Emission mark(module, builder);
  if (!mark.isPlaced() || !mark.canEnd(llvm::unwrap(begin)) ||
      (result && !mark.takes(llvm::unwrap(result))) ||
      (yielded && !mark.takes(llvm::unwrap(yielded))))
    return poisonOf(result);
  return llvm::wrap(MarkedRegion(llvm::unwrap<llvm::CallInst>(begin))
                        .end(*mark.ir, llvm::unwrap(result), llvm::unwrap(yielded)));
}

LLVMValueRef davitMark(DavitModuleRef module, LLVMBuilderRef builder, const char *text,
                       const LLVMValueRef *arguments, size_t count, LLVMTypeRef result) {
  const Emission mark(module, builder);
  const std::optional<Directive> directive = mark.directive(text, arguments, count);
  if (!directive || (result && !mark.takes(llvm::unwrap(result))))
    return poisonOf(result);
  return llvm::wrap(createMark(*mark.ir, *directive, llvm::unwrap(result)));
}

LLVMValueRef davitPlaceholder(DavitModuleRef module, LLVMBuilderRef builder, LLVMTypeRef type) {
  const Emission mark(module, builder);
  if (!mark.isPlaced() || !mark.takes(llvm::unwrap(type)))
    return poisonOf(type);
  return llvm::wrap(createPlaceholder(*mark.ir, llvm::unwrap(type)));
}

void davitDeclareForMarks(DavitModuleRef module, LLVMModuleRef host, const char *text) {
  if (c::canBuild(module) && module->has(host, "the host's module") &&
      module->has(text, "the text"))
    declareForMarks(*llvm::unwrap(host), text);
}

bool davitLowerMarks(DavitModuleRef module, LLVMModuleRef host) {
  if (!module || !module->isWhole())
    return false;
  return host ? c::lowerMarksOf(*module, *llvm::unwrap(host))
              : module->settings->refuse("the host's module is null");
}
