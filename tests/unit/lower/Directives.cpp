// After an error, a module with `llvm.directive.region` markers is as it was.

#include <davit/Marks.h>

#include <doctest/doctest.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/SourceMgr.h>

namespace {

/// A parallel loop with debug records, and after it a function with `fault` in a `CRITICAL`.
std::string moduleWith(const std::string &fault) {
  return R"(
declare token @llvm.directive.region.entry()
declare void @llvm.directive.region.exit(token)

define void @good() !dbg !3 {
  %iv = alloca i64
  %bound = alloca i64
    #dbg_declare(ptr %iv, !5, !DIExpression(), !6)
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.PARALLEL.LOOP"(),
      "QUAL.OMP.NORMALIZED.IV"(ptr %iv), "QUAL.OMP.NORMALIZED.LB"(ptr %bound),
      "QUAL.OMP.NORMALIZED.UB"(ptr %bound)], !dbg !6
    #dbg_value(i64 0, !5, !DIExpression(), !6)
  br label %header
header:
  %i = load i64, ptr %iv
  %more = icmp sle i64 %i, 9
    #dbg_value(i64 %i, !5, !DIExpression(), !6)
  br i1 %more, label %body, label %after
body:
  br i1 %more, label %header, label %latch
latch:
  br label %header
after:
    #dbg_value(i64 1, !5, !DIExpression(), !6)
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.PARALLEL.LOOP"()]
    #dbg_value(i64 2, !5, !DIExpression(), !6)
  ret void
}

define void @other(ptr %x) {
  %t = call token @llvm.directive.region.entry() ["DIR.OMP.CRITICAL"()]
)" + fault +
         R"(
  call void @llvm.directive.region.exit(token %t) ["DIR.OMP.END.CRITICAL"()]
  ret void
}

!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "a.py", directory: "")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "good", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DILocalVariable(name: "i", scope: !3, type: !DIBasicType(name: "long", size: 64))
!6 = !DILocation(line: 7, scope: !3)
)";
}

std::string standAlone(const std::string &name, const std::string &clause = "") {
  return "%u = call token @llvm.directive.region.entry() [\"DIR.OMP." + name + "\"()" + clause +
         "]\ncall void @llvm.directive.region.exit(token %u) [\"DIR.OMP.END." + name + "\"()]";
}

struct Parsed {
  explicit Parsed(const std::string &text) {
    llvm::SMDiagnostic error;
    module = llvm::parseAssemblyString(text, error, context);
    REQUIRE_MESSAGE(module, error.getMessage().str());
  }

  std::pair<std::string, std::vector<llvm::Instruction *>> state() const {
    std::string text;
    llvm::raw_string_ostream(text) << *module;
    auto code = llvm::make_pointer_range(llvm::instructions(module->getFunction("good")));
    return {text, {code.begin(), code.end()}};
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
};

void expectUnchanged(const std::string &fault, const std::string &message) {
  const Parsed parsed(moduleWith(fault));
  const auto before = parsed.state();
  CHECK(davit::lowerMarks(*parsed.module).str().substr(0, message.size()) == message);
  CHECK(parsed.state().first == before.first);
  CHECK(parsed.state().second == before.second);
  CHECK(!llvm::verifyModule(*parsed.module));
}

} // namespace

TEST_CASE("an error of any step names the directive, and leaves the module as it was") {
  expectUnchanged(standAlone("FLUSH"), "@other:2: error: the first bundle");
  expectUnchanged(standAlone("BARRIER"), "@other:2: error: 'omp.barrier'");
  expectUnchanged("br i1 true, label %out, label %on\nout: ret void\non:", "@other:3: error: ");
}

TEST_CASE("lowering leaves no marker behind") {
  const Parsed parsed(moduleWith(standAlone("TASKWAIT")));
  CHECK(davit::lowerMarks(*parsed.module).str() == "");
  CHECK(!llvm::verifyModule(*parsed.module));
  CHECK(parsed.state().first.find("directive") == std::string::npos);
  CHECK(parsed.module->getFunction("__kmpc_fork_call"));
}
