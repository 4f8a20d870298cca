// Parses a file in two passes: first every top-level op without its regions, then the regions. So
// a body knows the type of each function and recipe, wherever that stands. An error in a body ends
// only that body.

#include "ir/Limits.h"
#include "ir/Storage.h"
#include "ir/text/BodyParser.h"

#include <davit/Text.h>

namespace davit {
namespace text {
namespace {

class FileParser {
public:
  FileParser(Module &target, llvm::StringRef source, Name file, Diagnostics &diagnostics)
      : module(target), builder(target), lexer(source, file, diagnostics), terms(target, lexer) {}

  void parseFile();

private:
  struct Body {
    Op op;
    Draft draft;
    Token start;
  };

  void parseVersion();
  void parseModuleAttribute();
  void parseTopLevelOp();

  Module &module;
  Builder builder;
  Lexer lexer;
  TermParser terms;
  std::deque<Body> bodies;
};

void FileParser::parseFile() {
  if (lexer.accept("davit"))
    parseVersion();
  while (!lexer.token().is(Token::End)) {
    if (lexer.accept("type"))
      terms.parseAlias();
    else if (lexer.accept("module"))
      parseModuleAttribute();
    else
      parseTopLevelOp();
  }
  if (lexer.failed())
    return;
  for (const Body &body : bodies) {
    lexer.recover();
    lexer.seek(body.start);
    parseBody(builder, terms, body.op, body.draft);
  }
}

void FileParser::parseVersion() {
  const Token token = lexer.token();
  if (const int64_t version = terms.parseInteger(1); version > formatVersion)
    lexer.fail(token, "this file has format version " + llvm::Twine(version) +
                          ", and this release of Davit reads up to version " +
                          llvm::Twine(formatVersion) + "; use a newer release");
}

void FileParser::parseModuleAttribute() {
  const Token token = lexer.token();
  const llvm::StringRef key = terms.parseKey();
  lexer.expect("=");
  const Name value = terms.parseString();
  if (const auto earlier = module.attributes().find(key); earlier && earlier->text != value)
    lexer.fail(token, "the module's '" + key + "' is already \"" + earlier->text.str() + "\"");
  if (module.attributes().list().size() == limits::moduleAttributes)
    lexer.fail(token,
               "a module has at most " + llvm::Twine(limits::moduleAttributes) + " attributes");
  if (!lexer.failed())
    module.setAttribute(key, value.str());
}

void FileParser::parseTopLevelOp() {
  Draft draft = parseDraft(terms);
  if (lexer.failed())
    return;
  const llvm::StringRef mnemonic = draft.info->name;
  if (!draft.info->has(Trait::TopLevel))
    return lexer.fail(draft.start, "'" + mnemonic + "' must stand inside a function");
  if (draft.result.is(Token::Value))
    return lexer.fail(draft.start, "this '" + mnemonic + "' gives no value");
  builder.setLocation(draft.location);
  const Op op = builder.create(plainState(draft));
  const Token start = lexer.token();
  if (skipRegions(lexer, op.info()) != 0)
    bodies.push_back({op, std::move(draft), start});
  if (lexer.token().is("{"))
    lexer.fail(lexer.token(), "'" + mnemonic + "' has no body");
}

} // namespace
} // namespace text

Diagnostics parse(Module &module, llvm::StringRef source, llvm::StringRef fileName) {
  Diagnostics diagnostics;
  const Name file = module.name(fileName);
  if (source.size() > limits::inputBytes)
    diagnostics.error({file},
                      "the file is larger than " + llvm::Twine(limits::inputBytes) + " bytes");
  else
    text::FileParser(module, source, file, diagnostics).parseFile();
  if (diagnostics.failed())
    module.storage().misuse.error({file}, "the module is incomplete, since this file has errors");
  return diagnostics;
}

} // namespace davit
