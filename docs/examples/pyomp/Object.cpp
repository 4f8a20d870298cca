// An object file for the JIT of a Numba whose LLVM is too old for Davit's bitcode.

#include "Adapter.h"

#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>

using namespace llvm;

namespace pyomp {

/// Replaces the module's list of constructors with a function that calls them.
static void gatherConstructors(Module &module, StringRef name) {
  LLVMContext &context = module.getContext();
  auto *type = FunctionType::get(Type::getVoidTy(context), /*isVarArg=*/false);
  IRBuilder<> ir(BasicBlock::Create(
      context, "", Function::Create(type, GlobalValue::ExternalLinkage, name, module)));
  if (GlobalVariable *list = module.getNamedGlobal("llvm.global_ctors")) {
    std::multimap<uint64_t, Value *> byPriority;
    for (Value *entry : list->getInitializer()->operands())
      byPriority.emplace(cast<ConstantInt>(cast<User>(entry)->getOperand(0))->getZExtValue(),
                         cast<User>(entry)->getOperand(1));
    for (auto [priority, constructor] : byPriority)
      ir.CreateCall(type, constructor);
    list->eraseFromParent();
  }
  ir.CreateRetVoid();
}

static void optimize(Module &module, TargetMachine &machine) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager callGraph;
  ModuleAnalysisManager modules;
  PassBuilder builder(&machine);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  builder.buildPerModuleDefaultPipeline(OptimizationLevel::O2).run(module, modules);
}

Error writeObject(Module &module, StringRef start, raw_pwrite_stream &stream) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  std::string complaint;
  const Target *target = TargetRegistry::lookupTarget(module.getTargetTriple(), complaint);
  if (!target)
    return createStringError("error: " + complaint);
  SubtargetFeatures features;
  for (const auto &[name, isPresent] : sys::getHostCPUFeatures())
    features.AddFeature(name, isPresent);
  // The JIT may put code and data more than 2 GB apart, which only the large model can span.
  std::unique_ptr<TargetMachine> machine(
      target->createTargetMachine(module.getTargetTriple(), sys::getHostCPUName(),
                                  features.getString(), {}, Reloc::Static, CodeModel::Large));
  gatherConstructors(module, start);
  optimize(module, *machine);
  legacy::PassManager passes;
  machine->addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile);
  passes.run(module);
  return Error::success();
}

} // namespace pyomp
