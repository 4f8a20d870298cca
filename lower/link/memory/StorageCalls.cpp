#include "lower/link/memory/StorageCalls.h"

#include "lower/gpu/AddressFlow.h"
#include "lower/gpu/CallEffects.h"

namespace davit::gpu {
namespace {

using llvm::Attribute;
using llvm::isa;

bool isCompared(const llvm::Value *pointer) {
  return llvm::any_of(pointer->users(), [](const llvm::User *user) {
    return isa<llvm::ICmpInst>(user) &&
           llvm::any_of(user->operand_values(), llvm::IsaPred<llvm::ConstantPointerNull>);
  });
}

/// Unoptimized code stores the result in a slot, and compares what it loads from there.
bool isTested(const llvm::CallInst &call) {
  return isCompared(&call) || llvm::any_of(call.users(), [&](const llvm::User *user) {
           const auto *store = llvm::dyn_cast<llvm::StoreInst>(user);
           return store && store->getValueOperand() == &call &&
                  isa<llvm::AllocaInst>(store->getPointerOperand()) &&
                  llvm::any_of(store->getPointerOperand()->users(), [](const llvm::User *reader) {
                    return isa<llvm::LoadInst>(reader) && isCompared(reader);
                  });
         });
}

// LLVM is not told that these are an allocator: it could then turn a block into a global.
void describe(llvm::Function &function, StorageCall kind) {
  function.setDoesNotThrow();
  if (kind == StorageCall::Free && function.arg_size() == 1) {
    function.setOnlyAccessesInaccessibleMemOrArgMem();
    function.addParamAttr(
        0, Attribute::getWithCaptureInfo(function.getContext(), llvm::CaptureInfo::none()));
  } else if ((kind == StorageCall::Allocate || kind == StorageCall::Malloc) &&
             function.getReturnType()->isPointerTy()) {
    function.setOnlyAccessesInaccessibleMemory();
    function.setReturnDoesNotAlias();
    function.addRetAttr(
        Attribute::getWithAlignment(function.getContext(), llvm::Align(device::blockAlignment)));
    if (kind == StorageCall::Allocate)
      function.addRetAttr(Attribute::NonNull);
  }
}

} // namespace

StorageCall storageCallNamed(llvm::StringRef name) {
  using enum StorageCall;
  if (!name.consume_front("__davit_"))
    return None;
  return llvm::StringSwitch<StorageCall>(name)
      .Case("allocate", Allocate)
      .Case("malloc", Malloc)
      .Case("allocate_variable", Variable)
      .Case("free", Free)
      .Case("push_team_frame", TeamFrame)
      .Case("push_primary_frame", PrimaryFrame)
      .Cases({"push_team_array", "push_array"}, Array)
      .Case("count_lock", CountLock)
      .Case("output_channel", OutputChannel)
      .Case("stop_channel", StopChannel)
      .Case("host_types", HostTypes)
      .Cases({"pop_team_stack", "pop_primary_stack", "pop_arrays", "is_primary", "publish",
              "published", "provisions", "check_stack"},
             Other)
      .Default(None);
}

StorageCall storageCallOf(const llvm::Instruction &instruction) {
  return storageCallNamed(libraryCallee(instruction));
}

void checkUntestedMallocs(llvm::Module &module) {
  if (llvm::Function *unchecked = module.getFunction("__davit_malloc"))
    for (llvm::User *user : llvm::make_early_inc_range(unchecked->users()))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(user);
          call && call->getCalledOperand() == unchecked && !isTested(*call))
        call->setCalledOperand(RuntimeFunction("__davit_allocate").declareIn(module).getCallee());
}

void describeStorageCalls(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (const StorageCall kind = storageCallNamed(function.getName()); kind != StorageCall::None)
      describe(function, kind);
    else if (isSummarized(function) && llvm::any_of(llvm::instructions(function), definedCallee))
      function.addFnAttr(Attribute::NoInline);
  }
}

} // namespace davit::gpu
