// Malformed marks get a located error, and the module stays as it was.

#include "Marked.h"

namespace test {
namespace {

void refuse(llvm::StringRef message, llvm::StringRef instructions, llvm::StringRef rest = "") {
  Marked(inBody(instructions, rest)).refuse(message);
}

TEST_CASE("ways into and out of a region") {
  refuse("@body:5: error: control leaves the region here, not through its end mark\n"
         "@body:3: note: the region begins here",
         "begin r `omp.single`\n%c = icmp eq i64 %n, 0\nbr i1 %c, label %out, label %on\n"
         "on:\nend r\nbr label %out\nout:");
  refuse("the function returns from inside a region",
         "begin r `omp.single`\nbr i1 true, label %out, label %on\nout:\nret void\non:\nend r");
  refuse("control gets to this end mark while its region is not the innermost one",
         "br i1 true, label %start, label %in\nstart:\nbegin r `omp.single`\nbr label %in\n"
         "in:\nend r");
  refuse("control gets to this end mark",
         "begin outer `omp.parallel`\nbegin inner `omp.single`\nend outer\nend inner");
  refuse("this region has no end mark", "begin r `omp.parallel`");
  refuse("a region has one end mark, but two have this id", "begin r `omp.parallel`\nend r\nend r");
  Marked(R"(
      declare i32 @personality(...)
      define void @body(ptr %cells, i64 %n) personality ptr @personality {
        invoke void @body(ptr %cells, i64 0) to label %start unwind label %pad
      pad:
        landingpad {ptr, i32} cleanup
        br label %inside
      start:
        begin r `omp.single`
        br label %inside
      inside:
        end r
        ret void
      })")
      .refuse("an exception leads into the region of this end mark");

  std::string deep;
  for (int i = 0; i < 300; ++i)
    deep =
        ("begin r" + llvm::Twine(i) + " `omp.taskgroup`\n" + deep + "end r" + llvm::Twine(i) + "\n")
            .str();
  refuse("regions nest at most 256 deep", deep);
}

TEST_CASE("values and their regions") {
  refuse(
      "@body:7: error: '%x' is used after the end of its region; pass it out through a variable\n"
      "@body:4: note: it is defined here",
      "begin r `omp.critical`\n%x = add i64 %n, 1\nend r\nstore i64 %x, ptr %cells");
  refuse("'%i' is a placeholder, and no region round this use has defined it",
         "%i = value i64\nbegin r `omp.loop_nest %0 = 0 to 4 step 1` i64 %i\nend r\nadd 0, %i");
  refuse("'%v' has a type of no fixed size, so it cannot be passed into this region",
         "%v = load <vscale x 2 x i64>, ptr %cells\nbegin r `omp.task`\n"
         "store <vscale x 2 x i64> %v, ptr %cells\nend r");
  refuse("the text turns an argument of type f64 into one of type i32",
         "%i = value double\nbegin r `omp.loop_nest %0 = 0 to 4 step 1` double %i\nend r");
  refuse("'mpi.wtime' gives f64, but the mark returns i64", "%t = mark i64 `mpi.wtime`\nadd 0, %t");
  refuse("'omp.barrier' gives only a flag, i1, but the mark returns ptr",
         "%p = mark ptr `omp.barrier`\nstore i64 0, ptr %p");
  refuse("only this region uses a hoisted stack slot, which",
         "%1 = alloca i64\nbegin r `omp.task`\nstore volatile i64 0, ptr %1\nend r");
  refuse("an end mark takes an id and at most one value",
         "begin r `omp.single`\nend r, i64 1, i64 2");
}

TEST_CASE("a variable must hold what its region stores there") {
  const auto loop = [](llvm::StringRef held, llvm::StringRef text) {
    return ("%i = alloca " + held + "\nbegin r `omp.loop_nest " + text + "` ptr %i, i32 200\nend r")
        .str();
  };
  refuse("'omp.loop_nest' gives an integer, but the variable for it holds f64",
         loop("double", "%0 = 0 to %1 step 1"));
  refuse("'omp.loop_nest' gives i32, but the variable for it holds i64",
         loop("i64", "%0 : i32 = 0 to %1 step 1"));
  refuse("the loop's variable has no known type; give one, as in '%0 : i64 ='",
         loop("[8 x i8]", "%0 = 0 to %1 step 1"));
  refuse("a bound or step of this loop does not fit its index, which is a signed i8",
         loop("i8", "%0 = 0 to %1 step 1"));
  Marked(inBody(loop("i8", "%0 = 0 to %1 step 1 unsigned"))).lower();
  refuse(
      "'omp.atomic.update' gives i64, but the variable for it holds i32",
      "%old = alloca i32\nbegin r `omp.atomic.update i64, %0 -> %1` ptr %cells, ptr %old\nend r");
}

TEST_CASE("an element that is private only in a loop's first round") {
  const llvm::StringRef element = R"(
      %k = alloca i64
      store i64 0, ptr %k
      %first = load i64, ptr %k
      %named = getelementptr i64, ptr %cells, i64 %first
      %i = value i64
      )";
  const llvm::StringRef round = R"(
      %at = load i64, ptr %k
      %used = getelementptr i64, ptr %cells, i64 %at
      store i64 1, ptr %used
      store i64 1, ptr %k
      )";
  const char *message = "a clause names this address, but a loop changes what it is computed from; "
                        "give the clause a pointer variable, and use that";
  refuse(message, (element + "begin r `omp.task private(@private.i64 %0)` ptr %named\n" +
                   "br label %again\nagain:" + round +
                   "br i1 false, label %again, label %done\ndone:\nend r")
                      .str());
  refuse(message, (element + "begin r `omp.simd private(@private.i64 %0) " +
                   "omp.loop_nest %1 = 0 to 2 step 1` ptr %named, i64 %i" + round + "end r")
                      .str());
}

TEST_CASE("marks that have been optimized") {
  refuse("the id of this mark is not loaded from a stack slot; marks must be lowered before any",
         "call void (...) @__davit_v1_end(i32 undef)");
  refuse("the slot of this mark's id must serve nothing else",
         "begin r `omp.single`\nstore i32 %r, ptr %cells\nend r");
  Marked host(inBody("begin r `omp.parallel`\nend r"));
  host.optimize();
  host.refuse("must be lowered before any optimization");
}

TEST_CASE("texts") {
  refuse("@body:1: error: 'omp.barrier' has no clause 'nowait'\n"
         "@body:1: note: the mark's text is \"omp.barrier nowait\"",
         "mark `omp.barrier nowait`");
  refuse("'%1' is not defined here", "mark `omp.flush(%1)` ptr %cells");
  refuse("a.c:7:2: error: 'omp.flush' cannot be relaxed",
         "mark `omp.flush memory_order(relaxed) loc(\"a.c\":7:2)`");
  refuse("the text of this mark is not a constant string",
         "call void (...) @__davit_v1_mark(ptr %cells)");
  refuse("this mark has no op", "mark ``");
  refuse("no op of this begin mark opens a body", "begin r `omp.barrier`\nend r");
  refuse("'omp.single' has a body, so it needs a begin and an end mark", "mark `omp.single`");
  refuse("'return' cannot be marked", "mark `return`");
  refuse("a constant cannot be rebound; pass it as an argument of the mark",
         "begin r `omp.parallel private(@private @g)`\nend r", "@g = global i64 0");
  refuse("the variable for '@add' has no known type; append one, as in '@add.i64'",
         "begin r `omp.parallel reduction(@add %0)` ptr %cells\nend r");
  refuse("'@sum'", "begin r `omp.parallel reduction(@sum %0)` ptr %cells\nend r");
  refuse("the body of 'omp.wsloop' must be one 'omp.loop_nest'", "begin r `omp.wsloop`\nend r");
}

TEST_CASE("declarations and names") {
  refuse("@text.1:1:1: error: unknown op 'recipe'", "", "declarations `recipe @x`");
  refuse("the LLVM module has another '@body'", "mark `omp.barrier`",
         "declarations `omp.private @body : i64`");
  refuse("these declarations are for a later format of marks, 'davit.v2'; use a newer release", "",
         "@d = constant [1 x i8] c\" \", section \"davit.v2\"");
  refuse("a declaration for marks must be a constant string", "",
         "@d = global i64 1, section \"davit.v1\"");
  refuse("'__davit_v2_mark' is no mark of format 1; a later format needs a newer release",
         "call void @__davit_v2_mark()", "declare void @__davit_v2_mark()");
  refuse("'__davit_v1_mark' is a mark, so it can only be called",
         "store ptr @__davit_v1_mark, ptr %cells");
}

TEST_CASE("nesting rules hold across the module") {
  refuse("@inner:1: error: 'omp.barrier' cannot be closely nested in 'omp.critical'",
         "begin r `omp.critical`\ncall void @between()\nend r",
         "define void @between() {\ncall void @inner()\nret void\n}\n"
         "define void @inner() {\nmark `omp.barrier`\nret void\n}");
}

TEST_CASE("modules that cannot be lifted") {
  Marked unfinished(inBody("mark `omp.barrier`"));
  unfinished.module->getFunction("body")->back().back().eraseFromParent();
  unfinished.refuse("@body: error: the marked module is not valid LLVM IR");
  Marked(R"(
      declare i32 @__CxxFrameHandler3(...)
      define void @body(ptr %cells, i64 %n) personality ptr @__CxxFrameHandler3 {
        mark `omp.barrier`
        invoke void @body(ptr %cells, i64 0) to label %done unwind label %pad
      pad:
        %token = cleanuppad within none []
        cleanupret from %token unwind to caller
      done:
        ret void
      })")
      .refuse("a function with marks cannot handle exceptions by funclets");
}

} // namespace
} // namespace test
