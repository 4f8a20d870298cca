#include "Marked.h"

#include <llvm/ADT/StringExtras.h>

#include <regex>

namespace test {
namespace {

class Expander {
public:
  std::string expand(llvm::StringRef source) {
    for (const llvm::StringRef line : llvm::split(source, '\n')) {
      code += expandLine(line.trim().str()) + "\n";
      if (line.trim().starts_with("define"))
        functionStart = code.size();
    }
    return code + globals +
           "declare void @__davit_v1_begin(...)\ndeclare void @__davit_v1_end(...)\n"
           "declare void @__davit_v1_mark(...)\ndeclare void @__davit_v1_value(...)\n"
           "declare void @__davit_v1_slots(...)\n";
  }

private:
  std::string constant(const std::string &text, const std::string &suffix = "") {
    const std::string name = "@text." + std::to_string(++count);
    llvm::raw_string_ostream stream(globals);
    stream << name << " = private constant [" << text.size() << " x i8] c\"";
    llvm::printEscapedString(text, stream);
    stream << "\"" << suffix << "\n";
    return "ptr " + name;
  }

  std::string expandLine(const std::string &line) {
    static const std::regex begin("begin (\\w+) `(.*)` ?(.*)"),
        end("(%\\w+ = )?end (\\w+) ?([^,]*)(.*)"), mark("(%\\w+ = )?mark ?(.*?) `(.*)` ?(.*)"),
        value("(%\\w+ = )value (.*)"), slots("slots (.*)"), declarations("declarations `(.*)`"),
        add("add (\\S+), (\\S+)");
    const auto call = [](const std::string &type, const std::string &name) {
      return "call " + (type.empty() ? "void" : type) + " (...) @__davit_v1_" + name + "(";
    };
    const auto more = [](const std::string &list) { return list.empty() ? "" : ", " + list; };
    std::smatch part;
    if (std::regex_match(line, part, begin)) {
      const std::string id = "%" + part.str(1);
      code.insert(functionStart, id + ".slot = alloca i32\n");
      return id + " = load i32, ptr " + id + ".slot\n" + call("", "begin") + "i32 " + id + ", " +
             constant(part[2]) + more(part[3]) + ")";
    }
    if (std::regex_match(line, part, end)) {
      const std::string id = "%end." + std::to_string(++count);
      return id + " = load i32, ptr %" + part.str(2) + ".slot\n" + part.str(1) +
             call(part[3], "end") + "i32 " + id + part.str(4) + ")";
    }
    if (std::regex_match(line, part, mark))
      return part.str(1) + call(part[2], "mark") + constant(part[3]) + more(part[4]) + ")";
    if (std::regex_match(line, part, value))
      return part.str(1) + call(part[2], "value") + ")";
    if (std::regex_match(line, part, slots))
      return call("", "slots") + part.str(1) + ")";
    if (std::regex_match(line, part, declarations))
      return constant(part[1], ", section \"davit.v1\""), "";
    if (std::regex_match(line, part, add)) {
      const std::string cell = "%cell." + std::to_string(++count);
      return cell + " = getelementptr i64, ptr %cells, i64 " + part.str(1) + "\n" + cell +
             ".old = atomicrmw add ptr " + cell + ", i64 " + part.str(2) + " seq_cst";
    }
    return line;
  }

  std::string code, globals;
  size_t functionStart = 0;
  unsigned count = 0;
};

} // namespace

Marked::Marked(llvm::StringRef source, std::string offload) : Host(std::move(offload)) {
  b.SetInsertPoint(b.CreateRetVoid()); // the parser verifies a module that has debug info
  parse(Expander().expand(source));
  call(b, "body", {cells, n});
  finish();
  b.ClearInsertionPoint();
}

Marked &Marked::lower() {
  REQUIRE_EQ(lowerMarks(*module, options).str(), "");
  CHECK_FALSE(llvm::StringRef(text()).contains("__davit_v1"));
  CHECK_FALSE(llvm::StringRef(text()).contains("@text."));
  return *this;
}

void Marked::refuse(llvm::StringRef message) {
  const std::string before = text(), said = lowerMarks(*module, options).str();
  CAPTURE(said);
  CHECK(llvm::StringRef(said).contains(message));
  CHECK_EQ(text(), before);
}

std::string inBody(llvm::StringRef instructions, llvm::StringRef rest) {
  return ("define void @body(ptr %cells, i64 %n) {\n" + instructions + "\nret void\n}\n" + rest)
      .str();
}

} // namespace test
