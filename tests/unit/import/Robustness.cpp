// Files that are large, deep, cut short or saved by another editor.

#include <davit/Import.h>
#include <davit/Text.h>
#include <davit/Verify.h>

#include <doctest/doctest.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

using namespace davit;

namespace {

/// The IR as text, or else the diagnostics.
std::string imported(llvm::StringRef text) {
  Module module;
  Diagnostics diagnostics = importMlir(module, text, "a.mlir");
  if (!diagnostics.failed())
    diagnostics.append(verify(module));
  std::string result = diagnostics.str();
  llvm::raw_string_ostream stream(result);
  if (!diagnostics.failed())
    print(module, stream, {});
  return result;
}

bool says(const std::string &text, llvm::StringRef part) {
  return llvm::StringRef(imported(text)).contains(part);
}

std::string sample(const char *path) {
  return (*llvm::MemoryBuffer::getFile(std::string(DAVIT_SOURCE_DIR "/tests/programs/") + path))
      ->getBuffer()
      .str();
}

std::string replaced(llvm::StringRef text, char from, llvm::StringRef to) {
  std::string result;
  for (const char c : text)
    result += c == from ? to : llvm::StringRef(&c, 1);
  return result;
}

std::string repeated(llvm::StringRef text, size_t count) {
  std::string result;
  while (count-- > 0)
    result += text;
  return result;
}

std::string function(const std::string &body) {
  return R"("llvm.func"() <{function_type = !llvm.func<void ()>, sym_name = "f"}> ({)" + body +
         R"("llvm.return"() : () -> () }) : () -> ())";
}

std::string global(const std::string &type) {
  return R"("llvm.mlir.global"() <{sym_name = "g", global_type = )" + type + "}> ({}) : () -> ()\n";
}

std::string nestedRegions(size_t depth) {
  return function(repeated(R"("omp.master"() ({)", depth) +
                  repeated(R"("omp.terminator"() : () -> () }) : () -> ())", depth));
}

} // namespace

TEST_CASE("line ends, tabs and a byte order mark change nothing") {
  const std::string clean = sample("import/facts.mlir"), expected = imported(clean);
  REQUIRE(says(clean, "func @f"));
  CHECK_EQ(imported(replaced(clean, '\n', "\r\n")), expected);
  CHECK_EQ(imported(replaced(clean, '\n', "\r")), expected);
  CHECK_EQ(imported(replaced(clean, '\n', " \t\n\t")), expected);
  CHECK_EQ(imported("\xEF\xBB\xBF" + clean), expected);
  CHECK_EQ(imported(llvm::StringRef(clean).rtrim()), expected);
  CHECK_EQ(imported(clean + "// no final newline"), expected);
}

TEST_CASE("a file that is cut short gets a located error") {
  const std::string whole = sample("import/scalars.mlir");
  for (size_t size = whole.find("\"builtin.module") + 1; size + 3 < whole.size(); size += 7) {
    // A copy, so that a read past the end is out of bounds.
    const std::vector<char> start(whole.begin(), whole.begin() + static_cast<long>(size));
    CHECK(llvm::StringRef(imported({start.data(), size})).starts_with("a.mlir:"));
  }
}

TEST_CASE("nesting is limited") {
  CHECK(says(nestedRegions(200), "func @f"));
  CHECK(says(nestedRegions(20000), "regions nest more than 256 deep"));
  CHECK(says(repeated(R"("builtin.module"() ({)", 300) + repeated("}) : () -> ()", 300),
             "modules nest more than 256 deep"));
  CHECK(says(global(repeated("!llvm.array<1 x ", 300) + "i8" + repeated(">", 300)),
             "types nest more than 256 deep"));
}

TEST_CASE("aliases cannot spell a type that is deeper or larger than the limits") {
  std::string deep = "!t0 = i8\n", large = deep;
  for (int i = 1; i <= 300; ++i) {
    const std::string use = global("!t" + std::to_string(i));
    deep += llvm::formatv("!t{0} = !llvm.array<1 x !t{1}>\n", i, i - 1).str() + use;
    large += llvm::formatv("!t{0} = !llvm.struct<(!t{1}, !t{1})>\n", i, i - 1).str() + use;
  }
  CHECK(says(deep, "types nest more than 256 deep"));
  CHECK(says(large, "the type has more than 1048576 parts"));
}

TEST_CASE("a cycle of alias types is refused") {
  CHECK(says("#t = #llvm.tbaa_type_desc<id = \"t\", members = {<#t, 0>}>\n" +
                 function(R"(%p = "llvm.mlir.zero"() : () -> !llvm.ptr
                             "llvm.store"(%p, %p) <{tbaa = [#llvm.tbaa_tag<access_type = #t>]}>
                               : (!llvm.ptr, !llvm.ptr) -> ())"),
             "alias types nest more than 256 deep"));
}

TEST_CASE("a long chain of blocks, each using a value that comes later in the text") {
  constexpr int blocks = 5000;
  std::string body = llvm::formatv(R"("llvm.br"()[^{0}] : () -> ())", blocks);
  for (int i = 1; i < blocks; ++i)
    body += llvm::formatv(R"( ^{0}: %{0} = "llvm.freeze"(%{1}) : (i8) -> i8
                              "llvm.br"()[^{2}] : () -> ())",
                          i, i + 1, i - 1);
  body += llvm::formatv(R"( ^{0}: %{0} = "llvm.mlir.constant"() <{{value = 77}> : () -> i8
                            "llvm.br"()[^{1}] : () -> () ^0:)",
                        blocks, blocks - 1);
  CHECK(says(function(body), "freeze i8 77"));
}

TEST_CASE("bytecode gets a message that says how to convert it") {
  CHECK(says("ML\xEFR\x0D", "this is MLIR bytecode; convert the file with 'mlir-opt"));
}
