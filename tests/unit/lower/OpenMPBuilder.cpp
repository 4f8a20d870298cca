// What Davit assumes of OpenMPIRBuilder beyond its documentation, tested on LLVM alone. The numbers
// are those in lower/runtime/OpenMPBuilder.cpp. After an upgrade of LLVM, a failure here says
// which part of that file must change.

#include <doctest/doctest.h>
#include <llvm/Frontend/OpenMP/OMPIRBuilder.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/CodeExtractor.h>

using namespace llvm;

namespace {

using Point = OpenMPIRBuilder::InsertPointTy;
using Body = function_ref<void(Point)>;

Error nothing(Point) { return Error::success(); }

/// A function of two pointers, with a block for slots and one in which to emit.
struct Fixture {
  Fixture() {
    builder.Config.setIsTargetDevice(false);
    builder.Config.setIsGPU(false);
    builder.initialize();
    b.CreateBr(start);
    b.SetInsertPoint(start);
  }

  void masked(Body body = [](Point) {}) {
    const auto callback = [&](Point, Point code) { return body(code), Error::success(); };
    b.restoreIP(cantFail(builder.createMasked(b, callback, nothing, b.getInt32(0))));
  }

  /// `replacement` takes the place of each value that the builder offers.
  void parallel(Body body, Value *replacement = nullptr) {
    b.restoreIP(cantFail(builder.createParallel(
        b, Point(entry, entry->begin()),
        [&](Point, Point code) { return body(code), Error::success(); },
        [&](Point, Point code, Value &original, Value &inner, Value *&replaced) {
          offered.push_back(&original);
          replaced = replacement ? replacement : &inner;
          return code;
        },
        nothing, nullptr, nullptr, omp::OMP_PROC_BIND_default, false)));
  }

  StoreInst *storeAt(Point code, Value *address) {
    return IRBuilder<>(code.getBlock(), code.getPoint()).CreateStore(b.getInt32(1), address);
  }

  void finish() {
    b.CreateRetVoid();
    builder.finalize(function);
    CHECK_FALSE(verifyModule(module, &errs()));
  }

  CallInst *callOf(StringRef name) {
    const Function *callee = module.getFunction(name);
    REQUIRE((callee && callee->hasOneUse()));
    return cast<CallInst>(const_cast<User *>(callee->user_back()));
  }

  GlobalVariable *global(StringRef name) {
    return new GlobalVariable(module, b.getInt32Ty(), false, GlobalValue::ExternalLinkage,
                              b.getInt32(0), name);
  }

  LLVMContext context;
  Module module{"module", context};
  Type *pointer = PointerType::get(context, 0);
  Function *function =
      Function::Create(FunctionType::get(Type::getVoidTy(context), {pointer, pointer}, false),
                       Function::ExternalLinkage, "f", module);
  BasicBlock *entry = BasicBlock::Create(context, "entry", function);
  BasicBlock *start = BasicBlock::Create(context, "start", function);
  IRBuilder<> b{entry};
  OpenMPIRBuilder builder{module};
  std::vector<Value *> offered;
};

} // namespace

TEST_CASE_FIXTURE(Fixture, "1: it takes a source location from its caches, under these keys") {
  GlobalVariable *text = global("text"), *record = global("record");
  SUBCASE("without a debug location") { builder.SrcLocStrMap[";unknown;unknown;0;0;;"] = text; }
  SUBCASE("with one") {
    DIBuilder debug(module);
    DIFile *file = debug.createFile("a.c", "/");
    debug.createCompileUnit(DISourceLanguageName(dwarf::DW_LANG_C), file, "", false, "", 0);
    b.SetCurrentDebugLocation(
        DILocation::get(context, 3, 4,
                        debug.createFunction(file, "named", "", file, 1, nullptr, 1,
                                             DINode::FlagZero, DISubprogram::SPFlagDefinition)));
    builder.SrcLocStrMap[";module;named;3;4;;"] = text;
  }
  builder.IdentMap[{text, uint64_t(omp::OMP_IDENT_FLAG_KMPC) << 31}] = record;
  masked();
  CHECK_EQ(callOf("__kmpc_masked")->getArgOperand(0), record);
  CHECK_EQ(module.global_size(), 2);
}

TEST_CASE_FIXTURE(Fixture, "2: it asks for the thread's id once, in the block where it starts") {
  masked();
  CHECK_EQ(callOf("__kmpc_global_thread_num")->getParent(), start);
}

TEST_CASE_FIXTURE(Fixture, "3: a body may move the terminator before which it is asked to emit") {
  StoreInst *last = nullptr;
  masked([&](Point code) {
    REQUIRE(code.getPoint()->isTerminator());
    BasicBlock *later = code.getBlock()->splitBasicBlock(code.getPoint());
    last = storeAt({later, later->begin()}, function->getArg(0));
  });
  finish();
  CHECK(DominatorTree(*function).dominates(last, callOf("__kmpc_end_masked")));
}

TEST_CASE_FIXTURE(Fixture, "4: these calls keep a region from being outlined") {
  CallInst *call = nullptr;
  SUBCASE("musttail") {
    call = b.CreateCall(function, {function->getArg(0), function->getArg(1)});
    call->setTailCallKind(CallInst::TCK_MustTail);
  }
  SUBCASE("eh.typeid.for") {
    call = b.CreateIntrinsic(Intrinsic::eh_typeid_for, pointer, global("type"));
  }
  SUBCASE("a table of the addresses of blocks") {
    BasicBlock *label = BasicBlock::Create(b.getContext(), "", function);
    IRBuilder<>(label).CreateUnreachable();
    GlobalVariable *table = global("table");
    table->replaceInitializer(BlockAddress::get(label));
    call = b.CreateCall(function, {table, table});
  }
  SUBCASE("stackrestore of an outer mark") { call = b.CreateStackRestore(function->getArg(0)); }
  b.CreateRetVoid();
  CHECK_FALSE(CodeExtractor(start).isEligible());
  call->eraseFromParent();
  CHECK(CodeExtractor(start).isEligible());
}

TEST_CASE_FIXTURE(Fixture,
                  "5: it offers just the values that the region uses, and rewires those uses") {
  StoreInst *store = nullptr;
  GlobalVariable *copy = global("copy");
  parallel([&](Point code) { store = storeAt(code, function->getArg(1)); }, copy);
  CHECK((offered == std::vector<Value *>{function->getArg(1)}));
  CHECK_EQ(store->getPointerOperand(), copy);
  finish();
}

TEST_CASE_FIXTURE(Fixture, "6: a branch that is never taken keeps the region's end reachable") {
  BasicBlock *forever = BasicBlock::Create(context, "forever", function);
  BranchInst::Create(forever, forever);
  parallel([&](Point code) {
    BasicBlock *end = code.getBlock()->getSingleSuccessor();
    code.getBlock()->getTerminator()->eraseFromParent();
    BranchInst::Create(forever, end, b.getTrue(), code.getBlock());
  });
  finish();
  CHECK_EQ(forever->getParent(), callOf("__kmpc_fork_call")->getArgOperand(2));
}

TEST_CASE_FIXTURE(Fixture, "7: an inner construct moves the builder's one insertion point") {
  parallel([&](Point code) {
    BasicBlock *before = builder.Builder.GetInsertBlock();
    b.restoreIP(code);
    masked();
    CHECK_NE(builder.Builder.GetInsertBlock(), before);
    CHECK_EQ(builder.Builder.GetInsertBlock(), b.GetInsertBlock());
  });
  finish();
}

TEST_CASE_FIXTURE(Fixture, "8: it offers each global that the region uses") {
  GlobalVariable *shared = global("shared");
  parallel([&](Point code) {
    storeAt(code, shared);
    storeAt(code, PoisonValue::get(pointer));
  });
  CHECK((offered == std::vector<Value *>{shared}));
  finish();
}

TEST_CASE_FIXTURE(Fixture, "9: what is excluded from the record is an argument of the fork") {
  parallel([&](Point code) { storeAt(code, function->getArg(1)); });
  builder.OutlineInfos.back().ExcludeArgsFromAggregate.push_back(function->getArg(1));
  finish();
  const CallInst *fork = callOf("__kmpc_fork_call");
  REQUIRE_EQ(fork->arg_size(), 4);
  CHECK_EQ(fork->getArgOperand(1), b.getInt32(1));
  CHECK_EQ(fork->getArgOperand(3), function->getArg(1));
}

TEST_CASE_FIXTURE(Fixture, "10: the outlined function starts with libomp's two parameters") {
  StoreInst *store = nullptr;
  parallel([&](Point code) { store = storeAt(code, function->getArg(1)); });
  builder.OutlineInfos.back().ExcludeArgsFromAggregate.push_back(function->getArg(1));
  finish();
  CHECK_EQ(store->getFunction()->getArg(0)->getName(), "tid.addr");
  CHECK_EQ(store->getPointerOperand(), store->getFunction()->getArg(2));
}

TEST_CASE_FIXTURE(Fixture, "11: it finds a critical region's lock only in its own table") {
  const StringRef name = ".gomp_critical_user_mine.var";
  GlobalVariable *earlier = new GlobalVariable(module, ArrayType::get(b.getInt32Ty(), 8), false,
                                               GlobalValue::ExternalLinkage, nullptr, name);
  bool isEntered = false;
  SUBCASE("left alone") {}
  SUBCASE("entered") {
    builder.InternalVars[name] = earlier;
    isEntered = true;
  }
  cantFail(builder.createCritical(
      b, [](Point, Point) { return Error::success(); }, nothing, "mine", nullptr));
  CHECK_EQ(callOf("__kmpc_critical")->getArgOperand(2) == earlier, isEntered);
}

TEST_CASE_FIXTURE(Fixture,
                  "12: it takes the module's declaration of a function, whatever its type") {
  const Value *declared = module.getOrInsertFunction("__kmpc_masked", b.getVoidTy()).getCallee();
  const Function *found = builder.getOrCreateRuntimeFunctionPtr(omp::OMPRTL___kmpc_masked);
  CHECK_EQ(found, declared);
  CHECK(found->arg_empty());
}
