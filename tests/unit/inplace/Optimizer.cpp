// What LLVM's own pipeline must not do to a module with fragments.

#include "Host.h"

#include <davit/DeviceLink.h>
#include <davit/Marks.h>
#include <davit/Text.h>

namespace test {
namespace {

/// Each reads its cell, lets `inner` run, and gives the change in cell 1.
std::string watcher(const std::string &name, const std::string &inner) {
  return "define void @" + name + R"((ptr noalias %p) noinline {
  %before = load i64, ptr %p
  call void @)" +
         inner + R"(()
  %after = load i64, ptr %p
  %change = sub i64 %after, %before
  %next = getelementptr i64, ptr %p, i64 1
  store i64 %change, ptr %next
  ret void
})";
}

void lowerIn(Host &host, llvm::StringRef name, Build build) {
  CHECK_EQ(lowerAt(host.into(name), llvm::ConstantPointerNull::get(host.b.getPtrTy()), build), "");
}

/// Thread 1 adds 5 to cell 0 while thread 0, which runs `name`, waits at two barriers in `meet`.
void lowerTeam(Host &host, llvm::StringRef name) {
  host.lower([&](Ops &o) {
    o.parallel(2, [&] {
      o.when(o.isThread(0),
             [&] { o.code({o.cells}, [&](IRBuilder &b, Operands v) { host.call(b, name, v); }); });
      o.when(o.isThread(1), [&] {
        o.f.createBarrier();
        o.add(0, 5);
        o.f.createBarrier();
      });
    });
  });
}

void twoBarriers(Ops &o) {
  o.f.createBarrier();
  o.f.createBarrier();
}

constexpr llvm::StringLiteral meet = "define void @meet() {\n ret void\n}\n";

/// It reads through `in` before it writes through `out`, and the two may be the same.
constexpr llvm::StringLiteral replace = R"(
define i64 @replace(ptr %copy, ptr %in, ptr %out) noinline {
  %old = load i64, ptr %in
  store i64 1, ptr %out
  store i64 %old, ptr %copy
  ret i64 %old
})";

/// Gives cell 0 the value 7, if `n` is 0 and LLVM keeps the store of that.
void callReplace(IRBuilder &b, llvm::Function *callee, llvm::Value *cells, llvm::Value *n) {
  llvm::BasicBlock &entry = b.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::IRBuilder<> start(&entry, entry.begin());
  llvm::Value *x = start.CreateAlloca(b.getInt64Ty()), *y = start.CreateAlloca(b.getInt64Ty());
  b.CreateStore(b.getInt64(7), x);
  b.CreateStore(b.getInt64(5), y);
  b.CreateStore(b.CreateCall(callee, {y, b.CreateSelect(b.CreateIsNull(n), x, y), x}), cells);
}

/// Gives the declaration the body of `replace`.
void defineReplace(llvm::Function &function) {
  function.addFnAttr(llvm::Attribute::NoInline);
  llvm::IRBuilder<> b(llvm::BasicBlock::Create(function.getContext(), "", &function));
  llvm::Value *old = b.CreateLoad(b.getInt64Ty(), function.getArg(1));
  b.CreateStore(b.getInt64(1), function.getArg(2));
  b.CreateStore(old, function.getArg(0));
  b.CreateRet(old);
}

} // namespace

TEST_CASE("a 'noalias' parameter does not hide another thread's store") {
  Host host;
  SUBCASE("in a caller of the function that gets the fragment") {
    host.parse(meet.str() + watcher("watch", "meet"));
    lowerTeam(host, "watch"); // here `watch` still seems not to synchronize
    lowerIn(host, "meet", twoBarriers);
  }
  SUBCASE("in a caller that is defined after that fragment") {
    host.parse(meet);
    lowerIn(host, "meet", twoBarriers);
    host.parse(watcher("watch", "meet"));
    lowerTeam(host, "watch");
  }
  SUBCASE("in a caller that is defined after all fragments") {
    host.parse(meet.str() + "declare void @start(ptr)");
    lowerIn(host, "meet", twoBarriers);
    lowerTeam(host, "start");
    host.parse(watcher("watch", "meet"));
    llvm::Function *start = host.module->getFunction("start");
    llvm::IRBuilder<> b(llvm::BasicBlock::Create(*host.context, "", start));
    host.call(b, "watch", start->getArg(0));
    b.CreateRetVoid();
    host.finish();
    CHECK_EQ(linkDeviceCode(*host.module).str(), "");
  }
  SUBCASE("in the function that gets the fragment") {
    host.parse("define void @nothing() {\n ret void\n}\n" + watcher("watch", "nothing"));
    llvm::Function *watch = host.module->getFunction("watch");
    llvm::IRBuilder<> b(watch->front().front().getNextNode());
    CHECK_EQ(lowerAt(b, watch->getArg(0), twoBarriers), "");
    lowerTeam(host, "watch");
  }
  host.optimize();
  CHECK_EQ(host.run(), "5 5");
}

TEST_CASE("a function that cannot synchronize keeps 'noalias'") {
  Host host;
  host.parse("declare void @later(ptr noalias)\ndefine void @nothing() {\n ret void\n}\n" +
             watcher("watch", "nothing"));
  host.lower(twoBarriers);
  CHECK(host.module->getFunction("watch")->getArg(0)->hasNoAliasAttr());

  llvm::Function *later = host.module->getFunction("later");
  CHECK_FALSE(later->getArg(0)->hasNoAliasAttr());
  llvm::IRBuilder<>(llvm::BasicBlock::Create(*host.context, "", later)).CreateRetVoid();
  host.finish();
  CHECK_EQ(lowerMarks(*host.module).str(), "");
  CHECK(later->getArg(0)->hasNoAliasAttr());
  CHECK_FALSE(llvm::StringRef(host.text()).contains("davit-noalias"));
}

TEST_CASE("a store is kept before a call whose arguments may alias") {
  Host host;
  const auto inFragment = [&](Ops &o) {
    o.parallel(1, [&] {
      o.code({o.cells, o.f.use(host.n)}, [&](IRBuilder &b, Operands v) {
        callReplace(b, host.module->getFunction("replace"), v[0], v[1]);
      });
    });
  };
  SUBCASE("a fragment calls the host's function") {
    host.parse(replace);
    host.lower(inFragment);
  }
  SUBCASE("that function is defined later") {
    host.parse("declare i64 @replace(ptr, ptr, ptr)");
    host.lower(inFragment);
    defineReplace(*host.module->getFunction("replace"));
  }
  SUBCASE("the host calls it after a fragment") {
    host.parse(replace);
    host.lower(twoBarriers);
    callReplace(host.b, host.module->getFunction("replace"), host.cells, host.n);
  }
  SUBCASE("the callee is Davit's") {
    Module module;
    REQUIRE_EQ(parse(module, R"(
func @replace(%copy: ptr, %in: ptr, %out: ptr) -> i64 attributes [noinline] {
  %old = load i64, %in
  store i64 1, %out
  store %old, %copy
  return %old
})",
                     "replace.dvt")
                   .str(),
               "");
    host.function->deleteBody();
    CHECK_EQ(lower(module, *host.module).str(), "");
    host.b.SetInsertPoint(host.block());
    callReplace(host.b, host.module->getFunction("replace"), host.cells, host.n);
  }
  host.optimize();
  host.optimize();
  CHECK_EQ(host.run(), "7");
}

} // namespace test
