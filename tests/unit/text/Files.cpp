// Files as people save them, and files past the limits.

#include "tests/unit/text/Text.h"

#include <davit/Verify.h>

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <sys/mman.h>

using namespace davit;

namespace {

std::string repeat(llvm::StringRef text, size_t count) {
  return llvm::join(std::vector(count, text), "");
}

std::string replaced(llvm::StringRef text, llvm::StringRef from, llvm::StringRef to) {
  return llvm::join(llvm::split(text, from), to);
}

/// The first message of parsing and verifying, without its place.
std::string firstFault(llvm::StringRef text) {
  Module module;
  Diagnostics found = parse(module, text, "a.dvt");
  found.append(verify(module));
  return found.empty() ? "" : found.begin()->message;
}

} // namespace

TEST_CASE("line ends, marks and tabs change nothing, not even locations") {
  const std::string clean = "global @\"größe\" : [3 x i8] = \"é\\n\" // ü {\n"
                            "func @größe2(%wért: i32) {\n omp.barrier // \"}\n}\n";
  const std::string expected = reprinted(clean, {true});
  CHECK_EQ(reprinted(replaced(clean, "\n", "\r\n"), {true}), expected);
  CHECK_EQ(reprinted("\xEF\xBB\xBF" + clean, {true}), expected);
  CHECK_EQ(reprinted(replaced(clean, " ", "\t"), {true}), expected);
  CHECK_EQ(reprinted(llvm::StringRef(clean).drop_back(), {true}), expected);
  CHECK_EQ(reprinted(clean + "// no line end", {true}), expected);
  CHECK_EQ(reprinted(replaced(clean, "\n", "\r")), reprinted(clean));
  CHECK_EQ(reprinted(""), "davit 1\n");
}

TEST_CASE("up to each limit, and no further") {
  const auto regions = [](size_t depth) {
    return "func @f() {" + repeat("omp.task {", depth - 1) + repeat("}", depth);
  };
  CHECK_EQ(firstFault(reprinted(regions(256))), "");
  for (const size_t depth : {257, 200000})
    CHECK_EQ(firstFault(regions(depth)), "regions nest at most 256 deep");

  const auto types = [](size_t depth) {
    return "global @g : " + repeat("{", depth) + "i8" + repeat("}", depth) + " = " +
           repeat("[", depth) + "1" + repeat("]", depth);
  };
  CHECK_EQ(firstFault(reprinted(types(256))), "");
  for (const size_t depth : {257, 200000})
    CHECK_EQ(firstFault(types(depth)), "types and constants nest at most 256 deep");

  std::string aliases = "type !t0 = i8\n", attributes;
  for (int i = 1; i <= 300; ++i) {
    aliases += "type !t" + std::to_string(i) + " = {!t" + std::to_string(i - 1) + "}\n";
    attributes += "module a" + std::to_string(i) + " = \"\"\n";
  }
  CHECK_EQ(firstFault(aliases + "global @g : !t256"), "");
  CHECK_EQ(firstFault(aliases + "global @g : !t257"), "types and constants nest at most 256 deep");
  CHECK_EQ(firstFault(attributes), "a module has at most 256 attributes");

  for (const char *type : {"i4096", "f128"})
    CHECK_EQ(firstFault(std::string("global @g : ") + type + " = " + repeat("9", 1000000)),
             "this number is too long");
  CHECK_EQ(firstFault("func @f() { host 1 ()" + repeat("{}", 65536) + "}"),
           "an op has at most 65535 regions");
}

TEST_CASE("a file that is too large is refused unread") {
  constexpr size_t size = (size_t(1) << 30) + 1;
  void *unreadable = mmap(nullptr, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE_NE(unreadable, MAP_FAILED);
  CHECK_EQ(firstFault({static_cast<char *>(unreadable), size}),
           "the file is larger than 1073741824 bytes");
  munmap(unreadable, size);
}

TEST_CASE("the manual's examples verify") {
  const auto manual = llvm::MemoryBuffer::getFile(DAVIT_SOURCE_DIR "/docs/ir.md");
  REQUIRE(manual);
  int examples = 0;
  for (llvm::StringRef block : llvm::split((*manual)->getBuffer(), "```")) {
    if (!block.consume_front("dvt\n"))
      continue;
    CHECK_EQ(firstFault(reprinted(block)), "");
    ++examples;
  }
  CHECK_GE(examples, 2);
}
