// Types and constants, which the C API takes as snippets of `.dvt` text or as numbers.

#include "lower/api/c/Session.h"

#include "ir/Limits.h"

using namespace davit;

bool c::readTerm(Session &session, const char *text,
                 llvm::function_ref<void(text::TermParser &)> read) {
  if (!session.has(text, "the text"))
    return false;
  Diagnostics found;
  text::Lexer lexer(text, {}, found);
  text::TermParser terms(session.ir(), lexer);
  read(terms);
  if (!lexer.token().is(text::Token::End))
    lexer.failExpected("the end of the text");
  if (found.failed())
    session.fail("in '" + llvm::StringRef(text) + "': " + found.begin()->message);
  return !found.failed();
}

DavitTypeRef davitType(DavitModuleRef module, const char *text) {
  Type type;
  const auto read = [&](text::TermParser &terms) { type = terms.parseType(); };
  return c::canBuild(module) && c::readTerm(*module, text, read) ? module->wrap(type) : nullptr;
}

DavitTypeRef davitTypeOf(DavitModuleRef module, DavitValueRef value) {
  return c::canBuild(module) ? module->wrap(module->get(value).type()) : nullptr;
}

/// The type if it is of that kind; otherwise fails and gives null.
static Type numberType(DavitModuleRef module, DavitTypeRef handle, Type::Kind kind,
                       llvm::StringRef what) {
  const Type type = c::canBuild(module) ? module->get(handle) : Type();
  if (type && !type.is(kind))
    module->fail(what + " constant cannot have type " + type.str());
  return type.is(kind) ? type : Type();
}

DavitValueRef davitInteger(DavitModuleRef module, DavitTypeRef type, int64_t value) {
  const Type integer = numberType(module, type, Type::Integer, "an integer");
  if (!integer)
    return nullptr;
  if (llvm::isIntN(integer.bits(), value) || llvm::isUIntN(integer.bits(), uint64_t(value)))
    return module->wrap(module->builder.integer(integer, value));
  module->fail(llvm::Twine(value) + " does not fit " + integer.str());
  return nullptr;
}

DavitValueRef davitFloat(DavitModuleRef module, DavitTypeRef type, double value) {
  const Type real = numberType(module, type, Type::Float, "a floating-point");
  return real ? module->wrap(module->builder.floating(real, value)) : nullptr;
}

DavitValueRef davitBytes(DavitModuleRef module, const char *bytes, size_t size) {
  if (!c::canBuild(module) || !module->hasArray(bytes, size, "the array of bytes"))
    return nullptr;
  if (size <= limits::inputBytes)
    return module->wrap(module->builder.constant(module->ir().bytes({bytes, size})));
  module->fail("an array of bytes has at most " + llvm::Twine(limits::inputBytes));
  return nullptr;
}

DavitValueRef davitAddress(DavitModuleRef module, const char *symbol) {
  if (!c::canBuild(module) || !module->has(symbol, "the symbol"))
    return nullptr;
  return module->wrap(module->builder.address(symbol));
}

DavitValueRef davitConstant(DavitModuleRef module, DavitTypeRef type, const char *text) {
  const Type wanted = c::canBuild(module) ? module->get(type) : Type();
  Constant constant;
  const auto read = [&](text::TermParser &terms) { constant = terms.parseLiteral(wanted); };
  if (!wanted || !c::readTerm(*module, text, read))
    return nullptr;
  return module->wrap(module->builder.constant(constant));
}
