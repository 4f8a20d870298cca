// Checks operands, successors, results and region arguments against the type rules.

#include "ir/Storage.h"
#include "ir/TypeRules.h"
#include "ir/verify/OpCheck.h"

namespace davit::verifier {
namespace {

/// Runtimes take plain pointers, so only LLVM's own instructions reach other address spaces.
bool takesAnyAddressSpace(Op op) {
  return op.is<LoadOp>() || op.is<StoreOp>() || op.is<GepOp>() || op.is<AtomicRmwOp>() ||
         op.is<CmpXchgOp>();
}

/// Checks that a constant is well formed, and that a value of an opaque type may be passed around.
bool checkValue(OpCheck &check, Value value) {
  std::string problem;
  if (value.constant())
    problem = check.terms.checkConstant(value.constant());
  else if (value.type().is(Type::Opaque))
    problem = check.terms.checkType(value.type());
  check.report(problem);
  return problem.empty();
}

void checkOperand(OpCheck &check, unsigned field, size_t index, Value value) {
  const Op op = check.op;
  const TypeRule rule = op.info().fields[field].type;
  const Type type = value.type();
  if ((rule.kind != TypeRule::Opaque || value.constant()) && !checkValue(check, value))
    return;
  if (rule.kind == TypeRule::Pointer && type.is(Type::Pointer) && takesAnyAddressSpace(op))
    return;
  if ((rule.kind == TypeRule::AnyInt || rule.kind == TypeRule::Row) && !type.is(Type::Integer))
    return check.error(check.describe(field) + " must be an integer, not " + type.str());
  const Type expected = expectedOperandType(op, field, index);
  if (!expected || type == expected)
    return;
  const std::string element =
      op.info().fields[field].isList ? "element " + std::to_string(index) + " of " : "";
  check.error(element + check.describe(field) + " must have type " + expected.str() + ", not " +
              type.str());
}

void checkSuccessor(OpCheck &check, const Successor &successor) {
  const Region region = check.op.block().region();
  if (successor.block.region() != region)
    return check.error("a branch cannot leave its region");
  if (successor.block == region.entry())
    return check.error("a branch cannot go to the first block of a region");
  const List<Value> parameters = successor.block.arguments();
  if (parameters.size() != successor.arguments.size())
    return check.error("the block takes " + llvm::Twine(parameters.size()) + " argument(s), not " +
                       llvm::Twine(successor.arguments.size()));
  for (auto [index, argument] : llvm::enumerate(successor.arguments))
    if (checkValue(check, argument) && argument.type() != parameters[index].type())
      check.error("argument " + llvm::Twine(index) + " of the block has type " +
                  parameters[index].type().str() + ", not " + argument.type().str());
}

void checkTypeClass(OpCheck &check) {
  const TypeClass wanted = check.op.info().typeClass;
  if (wanted == TypeClass::Any)
    return;
  const Type type = typeVariable(check.op), scalar = type.scalar();
  if (scalar.is(wanted == TypeClass::Float ? Type::Float : Type::Integer) ||
      (wanted == TypeClass::IntOrPointer && scalar.is(Type::Pointer)))
    return;
  const char *kinds = wanted == TypeClass::Float ? "floating-point values"
                      : wanted == TypeClass::Int ? "integers"
                                                 : "integers and pointers";
  check.error(check.name() + " works on " + kinds + ", not on " + type.str());
}

void checkResult(OpCheck &check) {
  const Op op = check.op;
  const Type expected = inferResultType(op), actual = op.result().type();
  if (op.info().result.kind == TypeRule::Member && !expected)
    check.error(typeVariable(op).str() + " has no such member");
  else if (op.is<CallOp>() && !calleeSignature(op.as<CallOp>()))
    check.error("a call of anything but a function needs a 'signature'");
  // A call that was built before its callee has no result, and nothing can use one.
  else if (actual != expected && (op.result() || !op.is<CallOp>()))
    check.error("the result of " + check.name() + " must have type " + expected.str() + ", not " +
                actual.str());
  else if (actual && op.info().result.kind != TypeRule::Opaque)
    check.report(check.terms.checkType(actual));
}

void checkRegionArguments(OpCheck &check, unsigned index) {
  const Op op = check.op;
  const bool many = op.has(Trait::ManyRegions);
  const llvm::StringRef name = many ? "body" : op.info().regions[index].name;
  if (op.region(index).empty()) {
    if (many || !op.info().regions[index].optional)
      check.error(check.name() + " needs its '" + name + "' region");
    return;
  }
  const llvm::SmallVector<Type, 4> expected = regionArgumentTypes(op, index);
  const List<Value> arguments = op.region(index).entry().arguments();
  if (arguments.size() != expected.size())
    return check.error("the '" + name + "' region of " + check.name() + " must have " +
                       llvm::Twine(expected.size()) + " argument(s), not " +
                       llvm::Twine(arguments.size()));
  for (auto [place, type] : llvm::enumerate(expected))
    if (arguments[place].type() != type)
      check.error("argument " + llvm::Twine(place) + " of the '" + name + "' region of " +
                  check.name() + " must have type " + type.str() + ", not " +
                  arguments[place].type().str());
}

} // namespace

void checkTypes(OpCheck &check) {
  const Op op = check.op;
  for (auto [field, kind] : llvm::enumerate(op.info().fields)) {
    if (kind.storage != Storage::Operand && kind.storage != Storage::Successor)
      continue;
    for (const auto [i, word] : llvm::enumerate(detail::wordsOf(op, field))) {
      if (kind.storage == Storage::Successor)
        checkSuccessor(check, Successor::decode(op.tables(), word));
      else if (word != 0)
        checkOperand(check, field, i, Value(op.tables(), word));
    }
  }
  if (!check.failed())
    checkTypeClass(check);
  if (!check.failed())
    checkResult(check);
  for (unsigned i = 0; i < op.regionCount() && !check.failed(); ++i)
    checkRegionArguments(check, i);
}

} // namespace davit::verifier
