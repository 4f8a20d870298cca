// Checks an op's fields against its entry in the op tables.

#include "ir/Limits.h"
#include "ir/Storage.h"
#include "ir/text/Grammar.h"
#include "ir/verify/OpCheck.h"

#include <llvm/Support/MathExtras.h>

namespace davit::verifier {
namespace {

using detail::Word;

/// Whether zero is a value of the field like any other, not its absence.
bool takesZero(const FieldInfo &field) {
  switch (field.storage) {
  case Storage::Flag:
  case Storage::Integer:
  case Storage::Bits:
  case Storage::Attributes:
    return true;
  case Storage::Enum:
    return !field.cases[0].empty();
  default:
    return false;
  }
}

bool isRecipe(Op op) { return op.is<PrivateOp>() || op.is<DeclareReductionOp>(); }

void checkSymbol(OpCheck &check, const FieldInfo &field, Symbol symbol) {
  if (field.detail.empty())
    return check.require(!symbol.str().empty() && !symbol.str().contains('\0'),
                         "a symbol cannot be empty or hold a zero byte");
  const Op target = check.op.module().lookup(symbol);
  if (!target)
    return check.error("'@" + symbol.str() + "' is not defined");
  // Recipes are inlined, so chains of them could grow without bound.
  if (isRecipe(target) && isRecipe(check.op.topLevel()))
    return check.error("a recipe cannot use a recipe; put this construct in a function");
  const auto kinds = llvm::split(field.detail, ' ');
  if (llvm::is_contained(kinds, target.mnemonic()))
    return;
  check.error("'@" + symbol.str() + "' must be defined by '" + llvm::join(kinds, "' or '") +
              "', not by '" + target.mnemonic() + "'");
  check.note(target, "it is defined here");
}

void checkWord(OpCheck &check, unsigned number, Word word) {
  const FieldInfo &field = check.op.info().fields[number];
  switch (field.storage) {
  case Storage::Positive:
    if (int64_t(word) < 0)
      check.error(check.describe(number) + " must be positive");
    return;
  case Storage::Enum:
  case Storage::Bits:
    if (field.storage == Storage::Enum ? word >= field.cases.size()
                                       : (word >> field.cases.size()) != 0)
      check.error(check.describe(number) + " has an unknown value");
    return;
  case Storage::Symbol:
    return checkSymbol(check, field, Symbol::fromWord(word));
  case Storage::Type:
    return check.report(field.name == "signature" ? check.terms.checkSignature(Type::fromWord(word))
                                                  : check.terms.checkType(Type::fromWord(word)));
  case Storage::Signature:
    return check.report(check.terms.checkSignature(Type::fromWord(word)));
  case Storage::Constant:
    return check.report(check.terms.checkConstant(Constant::fromWord(word)));
  case Storage::Attributes:
    return check.report(check.terms.checkAttributes(Attributes::fromWord(word)));
  default:
    return;
  }
}

/// The lists that a format prints side by side, as rows, must be equally long and have no absent
/// element. A list that is optional or may hold zeros can have absent elements, or be left empty.
void checkRows(OpCheck &check, text::Format row, unsigned firstField) {
  const size_t rows = text::countRows(check.op, row, firstField);
  int optional = 0;
  for (const FormatToken &token : row) {
    optional +=
        int(token.kind == FormatToken::BeginOptional) - int(token.kind == FormatToken::EndOptional);
    if (token.kind != FormatToken::Field)
      continue;
    const unsigned field = firstField + token.field;
    const List<Word> list = check.op.list<Word>(field);
    const bool mayHaveGaps = optional != 0 || takesZero(check.op.info().fields[field]);
    if (list.size() != rows && !(list.empty() && mayHaveGaps))
      check.error(check.describe(field) + " has " + llvm::Twine(list.size()) + " elements for " +
                  llvm::Twine(rows) + " rows");
    else if (!mayHaveGaps && llvm::is_contained(list, Word(0)))
      check.error("an element of " + check.describe(field) + " is missing");
  }
}

/// The op's own fields, or those of one of its clauses that is present.
void checkGroup(OpCheck &check, unsigned first, unsigned count, text::Format format) {
  const Op op = check.op;
  for (unsigned number = first; number < first + count; ++number) {
    const FieldInfo &field = op.info().fields[number];
    if (op.isPresent(number)) {
      for (const Word word : detail::wordsOf(op, number))
        if (word != 0)
          checkWord(check, number, word);
    } else if ((field.required && !takesZero(field)) ||
               (text::isKeywordFlag(field) && !field.isList)) {
      check.error(check.describe(number) + " is missing");
    }
  }
  while (!format.empty())
    if (format.consume_front().kind == FormatToken::BeginRows)
      checkRows(check, text::takeGroup(format), first);
}

} // namespace

std::string OpCheck::describe(unsigned field) const {
  std::string_view owner = op.info().name;
  for (const ClauseInfo &clause : op.info().clauses)
    if (field >= clause.firstField)
      owner = clause.keyword;
  return "'" + std::string(op.info().fields[field].name) + "' of '" + std::string(owner) + "'";
}

void OpCheck::requireAlignment(int64_t bytes) {
  require(llvm::isPowerOf2_64(bytes) && uint64_t(bytes) <= limits::alignment,
          "an alignment is a power of two up to " + llvm::Twine(limits::alignment));
}

void checkFields(OpCheck &check) {
  const OpInfo &info = check.op.info();
  checkGroup(check, 0, info.clauses.empty() ? info.fields.size() : info.clauses[0].firstField,
             text::formatOf(info.format));
  for (const ClauseInfo &clause : info.clauses) {
    if (!check.op.isPresent(clause))
      continue;
    checkGroup(check, clause.firstField, clause.fieldCount, text::formatOf(clause.format));
    if (clause.code == ClauseCode::Align)
      check.requireAlignment(AlignClause(check.op).align());
    if (clause.code == ClauseCode::CallingConvention)
      check.require(llvm::isUInt<10>(CallingConventionClause(check.op).callingConvention()),
                    "a calling convention is a number from 0 to 1023");
  }
}

} // namespace davit::verifier
