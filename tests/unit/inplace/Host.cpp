#include "Host.h"

#include <davit/DeviceLink.h>

#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Object/OffloadBinary.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/TargetSelect.h>

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace test {
namespace {

// The runtimes read these when they are first called.
[[maybe_unused]] const int settings = setenv("OMP_CANCELLATION", "true", 1) +
                                      setenv("OMP_TARGET_OFFLOAD", "mandatory", 1) +
                                      setenv("KMP_TEAMS_THREAD_LIMIT", "64", 1);

} // namespace

Ops::Ops(Fragment &fragment, llvm::Value *hostCells)
    : f(fragment), i64(fragment.module().integerType(64)), cells(fragment.use(hostCells)) {}

Value Ops::compute(Type result, Args operands,
                   std::function<llvm::Value *(IRBuilder &, Operands)> emit, Effects effects) {
  HostOperands host;
  host.arguments.assign(operands.begin(), operands.end());
  host.type = result;
  host.effects = effects;
  return f.createHost(host, [emit = std::move(emit)](HostCall &call) {
    return emit(call.builder(), call.operands());
  });
}

void Ops::code(Args operands, std::function<void(IRBuilder &, Operands)> emit) {
  compute({}, operands, [emit = std::move(emit)](IRBuilder &b, Operands given) {
    emit(b, given);
    return nullptr;
  });
}

void Ops::when(Value condition, Emit then) {
  HostOperands host;
  host.arguments = {condition};
  host.effects = Effects::None;
  const auto emit = [](HostCall &call) {
    IRBuilder &b = call.builder();
    llvm::Function *function = b.GetInsertBlock()->getParent();
    auto *yes = llvm::BasicBlock::Create(b.getContext(), "yes", function);
    auto *end = llvm::BasicBlock::Create(b.getContext(), "end", function);
    b.CreateCondBr(call.operands()[0], yes, end);
    b.SetInsertPoint(yes);
    call.emitRegion(0);
    b.CreateBr(end);
    b.SetInsertPoint(end);
    return nullptr;
  };
  f.createHost(host, emit, {[&](Args) { then(); }});
}

Value Ops::load(Value address) {
  return compute(
      i64, {address}, [](IRBuilder &b, Operands v) { return b.CreateLoad(b.getInt64Ty(), v[0]); },
      Effects::Read);
}

void Ops::add(Value address, Value amount) {
  code({address, amount}, [](IRBuilder &b, Operands v) {
    b.CreateAtomicRMW(llvm::AtomicRMWInst::Add, v[0], b.CreateSExt(v[1], b.getInt64Ty()), {},
                      llvm::AtomicOrdering::SequentiallyConsistent);
  });
}

void Ops::append(int index, Value digit) {
  code({cell(index), digit}, [](IRBuilder &b, Operands v) {
    llvm::Value *shifted = b.CreateMul(b.CreateLoad(b.getInt64Ty(), v[0]), b.getInt64(10));
    b.CreateStore(b.CreateAdd(shifted, v[1]), v[0]);
  });
}

Value Ops::ask(const char *routine) {
  const auto call = [routine](IRBuilder &b, Operands) {
    llvm::Module &module = *b.GetInsertBlock()->getModule();
    return b.CreateSExt(b.CreateCall(module.getOrInsertFunction(routine, b.getInt32Ty())),
                        b.getInt64Ty());
  };
  return compute(i64, {}, call, Effects::Read);
}

Value Ops::isThread(int64_t number) {
  return f.createICmp(IntPredicate::Eq, ask("omp_get_thread_num"), f.i64(number));
}

Symbol Ops::sum() {
  DeclareReductionOperands recipe;
  recipe.name = f.module().symbol("sum");
  recipe.type = i64;
  const auto zero = [](IRBuilder &b, Operands) { return b.getInt64(0); };
  const auto plus = [](IRBuilder &b, Operands v) { return b.CreateAdd(v[0], v[1]); };
  if (!f.module().lookup(recipe.name))
    f.createDeclareReduction(
        recipe, [&](Args) { f.createYield(compute(i64, {}, zero, Effects::None)); },
        [&](Args both) { f.createYield(compute(i64, both, plus, Effects::None)); });
  return recipe.name;
}

Symbol Ops::copier(bool isFirstprivate) {
  PrivateOperands recipe;
  recipe.name = f.module().symbol(isFirstprivate ? "first" : "fresh");
  recipe.type = i64;
  recipe.firstprivate = isFirstprivate;
  if (!f.module().lookup(recipe.name))
    f.createPrivate(recipe, {}, [&](Args fromTo) { f.createStore(load(fromTo[0]), fromTo[1]); });
  return recipe.name;
}

void Ops::parallel(int threads, Emit body) {
  ParallelOperands operands;
  operands.numThreads = f.i32(threads);
  f.createParallel(operands, [&](Args) { body(); });
}

void Ops::loop(Value count, Each body) {
  LoopNestOperands nest;
  nest.lowerBounds = {f.i64(0)};
  nest.upperBounds = {count};
  nest.steps = {f.i64(1)};
  f.createLoopNest(nest, [&](Args index) { body(index[0]); });
}

void Ops::parallelSum(Value count, llvm::function_ref<void(Value, Value)> body) {
  parallel(4, [&] {
    WsloopOperands shared;
    shared.reductionSyms = {sum()};
    shared.reductionVars = {cells};
    f.createWsloop(shared, [&](Args part) { loop(count, [&](Value i) { body(i, part[0]); }); });
  });
}

Value Ops::map(Value address, uint64_t count, MapType type) {
  MapInfoOperands info;
  info.variable = address;
  info.type = f.module().arrayType(i64, count);
  info.mapType = type;
  return f.createMapInfo(info);
}

void Ops::target(Emit body, bool nowait) {
  TargetOperands operands;
  operands.nowait = nowait;
  operands.maps = {map(cells, cellCount)};
  f.createTarget(operands, [&](Args mapped) {
    const Value outside = std::exchange(cells, mapped[0]);
    body();
    cells = outside;
  });
}

std::string lowerAt(IRBuilder &b, llvm::Value *cells, Build build, const LowerOptions &options) {
  const auto withOps = [&](Fragment &fragment) {
    Ops ops(fragment, cells);
    build(ops);
  };
  return lowerInPlace(b, withOps, options).str();
}

std::string show(llvm::ArrayRef<int64_t> cells) {
  while (!cells.empty() && cells.back() == 0)
    cells = cells.drop_back();
  std::string text;
  for (const int64_t cell : cells)
    text += (text.empty() ? "" : " ") + std::to_string(cell);
  return text;
}

std::unique_ptr<llvm::orc::LLJIT> createJit() {
  static const bool failed = [] {
    return llvm::InitializeNativeTarget() || llvm::InitializeNativeTargetAsmPrinter();
  }();
  REQUIRE_FALSE(failed);
  auto machine = llvm::cantFail(llvm::orc::JITTargetMachineBuilder::detectHost());
  machine.setCodeGenOptLevel(llvm::CodeGenOptLevel::None);
  return llvm::cantFail(llvm::orc::LLJITBuilder().setJITTargetMachineBuilder(machine).create());
}

Host::Host(std::string offload)
    : context(std::make_unique<llvm::LLVMContext>()),
      module(std::make_unique<llvm::Module>("host", *context)), b(*context), elsewhere(*context),
      function(llvm::Function::Create(
          llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getInt64Ty()}, false),
          llvm::GlobalValue::ExternalLinkage, "test", *module)),
      cells(function->getArg(0)), n(function->getArg(1)) {
  options.offload = std::move(offload);
  n->setName("n");
  b.SetInsertPoint(block());
}

Host &Host::lower(Build build) {
  CHECK_EQ(tryLower(build), "");
  return *this;
}

void Host::refuse(llvm::StringRef message, Build build) {
  const std::string before = text(), said = tryLower(build);
  CAPTURE(said);
  CHECK(llvm::StringRef(said).contains(message));
  CHECK_EQ(text(), before);
}

llvm::GlobalVariable *Host::global(llvm::StringRef name, int64_t value,
                                   llvm::GlobalValue::LinkageTypes linkage) {
  return new llvm::GlobalVariable(*module, b.getInt64Ty(), false, linkage, b.getInt64(value), name);
}

llvm::Function *Host::define(llvm::StringRef name,
                             llvm::function_ref<llvm::Value *(IRBuilder &, llvm::Value *)> body) {
  auto *defined =
      llvm::Function::Create(llvm::FunctionType::get(b.getInt64Ty(), {b.getInt64Ty()}, false),
                             llvm::GlobalValue::InternalLinkage, name, *module);
  llvm::IRBuilder<> inside(llvm::BasicBlock::Create(*context, "", defined));
  inside.CreateRet(body(inside, defined->getArg(0)));
  return defined;
}

void Host::parse(llvm::StringRef assembly) {
  llvm::SMDiagnostic error;
  const bool failed = llvm::parseAssemblyInto({assembly, ""}, module.get(), nullptr, error);
  CAPTURE(error.getMessage().str());
  REQUIRE_FALSE(failed);
}

llvm::IRBuilder<> &Host::into(llvm::StringRef name) {
  elsewhere.SetInsertPoint(module->getFunction(name)->getEntryBlock().getTerminator());
  return elsewhere;
}

void Host::call(IRBuilder &at, llvm::StringRef name, Operands arguments) const {
  at.CreateCall(module->getFunction(name), arguments);
}

void Host::optimize() {
  finish();
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder passes;
  passes.registerModuleAnalyses(modules);
  passes.registerCGSCCAnalyses(callGraph);
  passes.registerFunctionAnalyses(functions);
  passes.registerLoopAnalyses(loops);
  passes.crossRegisterProxies(loops, functions, callGraph, modules);
  passes.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2).run(*module, modules);
  b.ClearInsertionPoint();
}

std::string Host::runToAbort() {
  std::array<int, 2> ends{};
  REQUIRE_EQ(pipe(ends.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    dup2(ends[1], STDERR_FILENO);
    signal(SIGABRT, SIG_DFL);
    alarm(60);
    staysLoaded = true;
    run();
    _exit(0);
  }
  close(ends[1]);
  llvm::SmallString<0> said;
  llvm::cantFail(llvm::sys::fs::readNativeFileToEOF(ends[0], said));
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT ? std::string(said) : "survived";
}

std::string Host::text() const {
  std::string printed;
  llvm::raw_string_ostream(printed) << *module;
  return printed;
}

void Host::finish() {
  if (b.GetInsertBlock() && !b.GetInsertBlock()->getTerminator())
    llvm::IRBuilder<>(b.GetInsertBlock()).CreateRetVoid();
  b.SetCurrentDebugLocation({});
  REQUIRE_FALSE(llvm::verifyModule(*module, &llvm::errs()));
}

std::vector<std::unique_ptr<llvm::Module>> Host::deviceModules() {
  std::vector<std::unique_ptr<llvm::Module>> found;
  for (const llvm::GlobalVariable &variable : module->globals()) {
    if (!variable.getName().starts_with("llvm.embedded.object"))
      continue;
    const auto bytes = llvm::MemoryBuffer::getMemBufferCopy(
        llvm::cast<llvm::ConstantDataArray>(variable.getInitializer())->getRawDataValues());
    const auto binary = llvm::cantFail(llvm::object::OffloadBinary::create(*bytes));
    found.push_back(llvm::cantFail(llvm::parseBitcodeFile({binary->getImage(), ""}, *context)));
    CHECK_FALSE(llvm::verifyModule(*found.back(), &llvm::errs()));
  }
  return found;
}

void Host::assembleIfPossible() {
  finish();
  if (llvm::sys::findProgramByName("ptxas"))
    CHECK_EQ(linkDeviceCode(*module).str(), "");
}

std::string Host::run(int64_t argument, llvm::orc::LLJIT *jit) {
  finish();
  DeviceLinkOptions link;
  link.optimization = 0;
  link.lld = DAVIT_LLD;
  if (const Diagnostics linked = linkDeviceCode(*module, link); linked.failed())
    return linked.str();

  std::unique_ptr<llvm::orc::LLJIT> own = jit ? nullptr : createJit();
  jit = jit ? jit : own.get();
  llvm::orc::JITDylib &library = llvm::cantFail(jit->createJITDylib("test"));
  llvm::cantFail(jit->addIRModule(library, {std::move(module), std::move(context)}));
  if (llvm::Error error = jit->initialize(library))
    return toString(std::move(error));
  llvm::Expected<llvm::orc::ExecutorAddr> address = jit->lookup(library, "test");
  if (!address)
    return toString(address.takeError());
  std::array<int64_t, cellCount> results{};
  address->toPtr<void(int64_t *, int64_t)>()(results.data(), argument);
  if (staysLoaded) {
    llvm::BuryPointer(std::move(own));
    return show(results);
  }
  llvm::cantFail(jit->deinitialize(library));
  llvm::cantFail(jit->getExecutionSession().removeJITDylib(library));
  return show(results);
}

} // namespace test
