// In place, the host's debug info is continued: on the host in full, on devices as line tables.

#include "Host.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace test {
namespace {

constexpr unsigned constructLine = 20, bodyLine = 21, helperLine = 5;

class DebugHost : public Host {
public:
  explicit DebugHost(std::string offload = "none") : Host(std::move(offload)), debug(*module) {
    module->addModuleFlag(llvm::Module::Warning, "Debug Info Version",
                          llvm::DEBUG_METADATA_VERSION);
    debug.createCompileUnit(llvm::DISourceLanguageName(llvm::dwarf::DW_LANG_C), file, "host", false,
                            "", 0);
    scope = debug.createLexicalBlock(describe(function, 10), file, 15, 1);
    b.SetCurrentDebugLocation(at(constructLine));
  }

  llvm::DILocation *at(unsigned line) { return llvm::DILocation::get(*context, line, 3, scope); }

  llvm::DISubprogram *describe(llvm::Function *described, unsigned line) {
    described->setSubprogram(
        debug.createFunction(file, described->getName(), "", file, line,
                             debug.createSubroutineType(debug.getOrCreateTypeArray({})), line,
                             llvm::DINode::FlagZero, llvm::DISubprogram::SPFlagDefinition));
    return described->getSubprogram();
  }

  /// A statement with a line, a variable and a loop of its own, all in the scopes of `test`.
  void statement(Ops &o, llvm::DIType *type = nullptr) {
    type = type ? type : debug.createBasicType("long", 64, llvm::dwarf::DW_ATE_signed);
    llvm::DILocalVariable *variable =
        debug.createAutoVariable(scope, "local", file, bodyLine, type);
    HostOperands operands;
    operands.arguments = {o.cells};
    o.f.createHost(operands, [this, variable](HostCall &call) {
      IRBuilder &inner = call.builder();
      inner.SetCurrentDebugLocation(at(bodyLine));
      llvm::Value *slot = call.createSlot(inner.getInt64Ty());
      debug.insertDeclare(slot, variable, debug.createExpression(), at(bodyLine),
                          inner.GetInsertBlock());
      inner.CreateStore(inner.getInt64(1), slot);
      inner.CreateAtomicRMW(llvm::AtomicRMWInst::Add, call.operands()[0],
                            inner.CreateLoad(inner.getInt64Ty(), slot), {},
                            llvm::AtomicOrdering::Monotonic);
      return nullptr;
    });
  }

  llvm::DIBuilder debug;
  llvm::DIFile *file = debug.createFile("user.src", "/project");
  llvm::DILocalScope *scope;
};

struct Found {
  unsigned statements = 0, variables = 0;
};

Found findStatements(llvm::Module &module) {
  Found found;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      const llvm::DebugLoc &at = instruction.getDebugLoc();
      if (llvm::isa<llvm::AtomicRMWInst>(instruction) && at)
        found.statements += at.getLine() == bodyLine && at->getFilename() == "user.src";
      for (const llvm::DbgVariableRecord &record :
           llvm::filterDbgVars(instruction.getDbgRecordRange()))
        found.variables += record.getVariable()->getName() == "local" &&
                           llvm::isa<llvm::AllocaInst>(record.getAddress());
    }
  return found;
}

TEST_CASE("a callback's lines and variables go with it into each outlined body") {
  DebugHost host;
  host.lower([&](Ops &o) {
    host.statement(o);
    o.parallel(2, [&] {
      host.statement(o);
      o.f.createTask({}, [&](Args) {
        host.statement(o);
        o.code({o.cells}, [&](IRBuilder &b, Operands v) {
          lowerAt(b, v[0], [&](Ops &in) { in.parallel(1, [&] { host.statement(in); }); });
        });
      });
    });
    o.target([&] { host.statement(o); });
  });
  CHECK_EQ(host.b.getCurrentDebugLocation().get(), host.at(constructLine));
  for (const llvm::Instruction &instruction : llvm::instructions(*host.function))
    if (const auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
        call && call->getCalledOperand()->getName() == "__kmpc_fork_call")
      CHECK_EQ(call->getDebugLoc().get(), host.at(constructLine));
  host.debug.finalize();
  const Found found = findStatements(*host.module);
  CHECK_EQ(found.statements, 5);
  CHECK_EQ(found.variables, 5);
  CHECK_EQ(host.module->getNamedMetadata("llvm.dbg.cu")->getNumOperands(), 1);
  CHECK_EQ(host.run(), "8");
}

TEST_CASE("diagnostics and the runtime's strings name the host's line, or the op's own") {
  DebugHost host;
  host.refuse("user.src:20:3: error: ", [](Ops &o) { o.f.createCancel(CancelKind::Loop); });
  host.lower([](Ops &o) {
    o.parallel(2, [&] {
      o.f.setLocation("other.src", 77, 9);
      o.f.createBarrier();
    });
  });
  const std::string text = host.text();
  CHECK(llvm::StringRef(text).contains(";user.src;test_fragment;20;3;;"));
  CHECK(llvm::StringRef(text).contains(";other.src;test_fragment;77;9;;"));
  CHECK_EQ(llvm::StringRef(text).count(";;"), 2);
}

TEST_CASE("kernels and the functions copied for them have line tables") {
  for (const std::string device : {"cpu", "simt", "sm_90"}) {
    CAPTURE(device);
    DebugHost host(device);
    llvm::Function *helper = host.define("helper", [&](IRBuilder &b, llvm::Value *x) {
      llvm::DISubprogram *own = host.describe(b.GetInsertBlock()->getParent(), helperLine);
      b.SetCurrentDebugLocation(llvm::DILocation::get(*host.context, helperLine, 1, own));
      return b.CreateAdd(x, x);
    });
    // The host's types may be incomplete while it emits a function.
    llvm::DICompositeType *open = host.debug.createReplaceableCompositeType(
        llvm::dwarf::DW_TAG_structure_type, "later", host.file, host.file, 1);
    host.lower([&](Ops &o) {
      o.target([&] {
        o.parallel(1, [&] {
          host.statement(o, host.debug.createPointerType(open, 64));
          o.add(o.cell(1), o.f.createCall(o.f.use(helper), {o.f.i64(4)}));
        });
      });
    });
    llvm::MDNode::replaceWithPermanent(llvm::TempDICompositeType(open));
    host.debug.finalize();
    {
      const auto modules = host.deviceModules();
      REQUIRE_EQ(modules.size(), 1);
      CHECK_GE(findStatements(*modules[0]).statements, 1);
      CHECK_EQ(modules[0]->getNamedMetadata("llvm.dbg.cu")->getNumOperands(), 1);
      const llvm::Instruction &copied = modules[0]->getFunction("helper")->front().front();
      CHECK_EQ(copied.getDebugLoc().getLine(), helperLine);
      CHECK_EQ(copied.getFunction()->getSubprogram()->getDirectory().str(), "/project");
    }
    if (device == "sm_90")
      host.assembleIfPossible();
    else
      CHECK_EQ(host.run(), "1 8");
  }
}

} // namespace
} // namespace test
