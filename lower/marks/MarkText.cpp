#include "lower/marks/MarkText.h"

#include "ir/Queries.h"
#include "ir/Storage.h"
#include "ir/TypeRules.h"

#include <davit/Shorthand.h>

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

namespace davit::marks {
namespace {

using text::Draft;

bool isPlaceholder(const llvm::Value *value) {
  const auto *call = llvm::dyn_cast<llvm::Instruction>(value);
  return call && kindOf(*call) == Kind::Value;
}

/// The variable from which the host has loaded this pointer; null if it has not.
llvm::Value *holderOf(llvm::Value *pointer) {
  auto *load = llvm::dyn_cast<llvm::LoadInst>(pointer);
  llvm::Value *address = load ? withoutIdleCasts(load->getPointerOperand()) : nullptr;
  const auto *slot = llvm::dyn_cast_or_null<llvm::AllocaInst>(address);
  const auto *global = llvm::dyn_cast_or_null<llvm::GlobalVariable>(address);
  llvm::Type *held = slot && !slot->isArrayAllocation() ? slot->getAllocatedType()
                     : global                           ? global->getValueType()
                                                        : nullptr;
  return held == pointer->getType() && held->isPointerTy() ? address : nullptr;
}

bool selectsFirstElement(const llvm::Value *address) {
  const auto *step = llvm::dyn_cast<llvm::GEPOperator>(address);
  return step && step->hasAllZeroIndices() &&
         (step->getSourceElementType()->isArrayTy() || step->getNumIndices() == 1);
}

bool isHandle(Type type) {
  return type.is(Type::Opaque) &&
         (type.opaqueName() == "mpi.comm" || type.opaqueName() == "mpi.request");
}

/// The operands of a field, whether or not it is a list.
llvm::SmallVector<Value> operandsIn(Op op, unsigned field) {
  if (op.info().fields[field].isList)
    return llvm::to_vector(op.list<Value>(field));
  return llvm::SmallVector<Value>(op.isPresent(field) ? 1 : 0, op.get<Value>(field));
}

/// Whether the field lists the recipes for the variables of the next one.
bool listsRecipes(const FieldInfo &field) {
  return field.storage == Storage::Symbol && field.isList && field.detail.starts_with("omp.");
}

/// Whether the value is a constant that the type cannot hold.
bool overflows(Value number, Type type, bool isUnsigned) {
  const Constant known = number.constant();
  return known && known.kind() == Constant::Integer && type.is(Type::Integer) &&
         !(isUnsigned ? known.integer().isIntN(type.bits())
                      : known.integer().isSignedIntN(type.bits()));
}

/// The type of a loop's index, if no variable gives one: that of its widest bound.
Type widestBound(LoopNestOp nest, size_t row) {
  Type widest;
  for (const List<Value> bounds : {nest.lowerBounds(), nest.upperBounds(), nest.steps()})
    if (const Type type = bounds.lookup(row).type();
        type.is(Type::Integer) && (!widest || type.bits() > widest.bits()))
      widest = type;
  return widest;
}

} // namespace

Value convert(const Scope &scope, Builder &b, Value value, Type to, bool isUnsigned) {
  const Type from = value.type(), word = b.module().integerType(64);
  if (from == to)
    return value;
  if ((from == word && isHandle(to)) || (isHandle(from) && to == word)) {
    const Value slot = scope.createSlot(b, word);
    if (from != word) // some ABIs have narrower handles
      b.createStore(b.i64(0), slot);
    b.createStore(value, slot);
    return b.createLoad(to, slot);
  }
  if (!from.is(Type::Integer) || !to.is(Type::Integer))
    return {};
  isUnsigned |= from.bits() == 1;
  if (const Constant known = value.constant(); known && known.kind() == Constant::Integer) {
    const llvm::APInt number = known.integer();
    return b.constant(b.module().integer(to.bits() == 1 ? llvm::APInt(1, !number.isZero())
                                         : isUnsigned   ? number.zextOrTrunc(to.bits())
                                                        : number.sextOrTrunc(to.bits())));
  }
  if (to.bits() == 1)
    return b.createICmp(IntPredicate::Ne, value, b.integer(from, 0));
  return to.bits() < from.bits() ? b.createTrunc(value, to)
         : isUnsigned            ? b.createZExt(value, to)
                                 : b.createSExt(value, to);
}

MarkText::MarkText(Scope &where, llvm::CallBase &call)
    : scope(where), mark(call),
      lexer(textOf(call).value_or(""), {}, where.terms.diagnostics, where.b.location()),
      parser(where.terms.module, lexer) {
  const std::optional<llvm::StringRef> spelled = textOf(mark);
  if (!spelled) {
    lexer.fail({}, "the text of this mark is not a constant string");
    return;
  }
  for (llvm::Value *argument : llvm::drop_begin(mark.args(), textArgumentOf(mark) + 1)) {
    hostArguments.push_back(argument = withoutIdleCasts(argument));
    given.push_back(isPlaceholder(argument) ? scope.lookup(argument)
                                            : scope.valueOf(argument, mark));
  }
  arguments = given;
  opensBodies = kindOf(mark) == Kind::Begin;
  parser.seesModulesAliases = true;
  scope.terms.declareSymbolsIn(*spelled);
  text::parseInline(scope.b, parser, *this);
  if (opensBodies ? opened.empty() : !last)
    lexer.fail({}, opensBodies ? "no op of this begin mark opens a body for the host's code"
                               : "this mark has no op");
  if (lexer.failed())
    scope.terms.note(mark, "the mark's text is \"" + *spelled + "\"");
}

void MarkText::complete(Op op, const Draft &draft) {
  if (op.regionCount() != 0 && !lexer.token().is("{") && !opensBodies)
    return lexer.fail(draft.start,
                      "'" + op.mnemonic() + "' has a body, so it needs a begin and an end mark");
  for (Stored &variable : stored)
    variable.op = variable.op ? variable.op : op;
  convertOperands(op, draft);
  nameVariablesThemselves(op);
  resolveRecipes(op, draft);
  if (const auto slot = op.as<AllocaOp>(); slot && (!slot.count() || slot.count().constant()))
    scope.builderAtStartOf(op.block().region().entry()).move(op);
  if (const auto target = op.as<TargetOp>(); target && !lexer.token().is("{"))
    targets.emplace_back(target, detail::valueIdLimit(op));
  if (!last)
    scope.setOrigin(op, Role::Native);
  if (opened.empty())
    last = op;
}

/// A `scan` must name the reduction's copies and `copyin` the globals, not an address that the host
/// has got from them.
void MarkText::nameVariablesThemselves(Op op) {
  const List<Value> copiedIn = CopyinClause(op).copyinVars();
  if (!op.is<ScanOp>() && copiedIn.empty())
    return;
  const llvm::SmallDenseSet<Value, 4> threadprivate(copiedIn.begin(), copiedIn.end());
  scope.b.replaceOperands(op, [&](Value variable) {
    const Op source = variable.definingOp();
    if (op.is<ScanOp>())
      return scope.referents.lookup_or(source.as<LoadOp>().address(), variable);
    const auto call = source.as<IntrinsicOp>();
    return threadprivate.contains(variable) && call.intrinsic().str() == "llvm.threadlocal.address"
               ? call.arguments().lookup(0)
               : variable;
  });
}

void MarkText::open(Op op) {
  opened.push_back(op);
  for (const auto [field, kind] : llvm::enumerate(op.info().fields)) {
    if (kind.binds.kind == TypeRule::None)
      continue;
    const bool hasRecipes = field != 0 && listsRecipes(op.info().fields[field - 1]);
    size_t row = 0;
    for (const auto [operand, copy] : llvm::zip(operandsIn(op, field), op.boundArguments(field))) {
      const Type type =
          hasRecipes
              ? variableTypeOf(scope.terms.module.lookup(op.list<Symbol>(field - 1).lookup(row++)))
              : Type();
      if (type.is(Type::Array))
        arrays[copy] = type;
      const MapInfoOp map = mapOf(operand);
      if (map && !isCopied(map))
        mapped.insert(copy);
      if (copy.type().is(Type::Pointer) && !map.pointerAddress() && !op.is<AtomicUpdateOp>())
        scope.addCopy(copy, map ? map.variable() : operand, type);
    }
  }
}

/// Gives each index the type of its argument. One that names a variable is bound later.
void MarkText::prepare(Draft &draft) {
  const bool isLoop = draft.info->code == OpCode::LoopNest;
  if (!isLoop && draft.info->code != OpCode::AtomicUpdate)
    return;
  for (auto [position, bound] : llvm::enumerate(draft.arguments)) {
    size_t number = 0;
    if (lexer.token().is("{") || lexer.contents(bound.name).getAsInteger(10, number) ||
        number >= hostArguments.size())
      continue;
    llvm::Value *argument = hostArguments[number];
    const bool isVariable = argument->getType()->isPointerTy() && !isPlaceholder(argument);
    const Type type =
        isVariable ? scope.variableAt(given[number]) : scope.terms.type(argument->getType());
    if (isLoop && !bound.type && type.is(Type::Integer))
      bound.type = type;
    if (isVariable) {
      checkVariable(draft, type, isLoop ? bound.type : draft.typeField());
      stored.push_back({number, position});
      bound = {bound.field, {}, bound.type};
    }
  }
}

/// The host's code reads the variable as the type that it holds, whatever the op stores there.
void MarkText::checkVariable(const Draft &draft, Type held, Type wanted) {
  if (held != wanted && (held.is(Type::Integer) || held.is(Type::Float) || held.is(Type::Pointer)))
    lexer.fail(draft.start, "'" + llvm::Twine(draft.info->name) + "' gives " +
                                (wanted ? wanted.str() : "an integer") +
                                ", but the variable for it holds " + held.str());
  else if (!wanted)
    lexer.fail(draft.start, "the loop's variable has no known type; give one, as in '%0 : i64 ='");
}

void MarkText::convertOperands(Op op, const Draft &draft) {
  Builder b = scope.builderBefore(topOfComposite(op));
  std::optional<OpState> state;
  for (const auto [field, kind] : llvm::enumerate(op.info().fields)) {
    using enum TypeRule::Kind;
    const bool isRow = kind.type.kind == Row && op.is<LoopNestOp>();
    if (!op.isPresent(field) ||
        !(isRow || llvm::is_contained({I1, I32, I64, Opaque}, kind.type.kind)))
      continue;
    llvm::SmallVector<Value> operands = operandsIn(op, field);
    bool changes = false;
    for (auto [row, operand] : llvm::enumerate(operands)) {
      const Type wanted = !isRow                      ? expectedOperandType(op, field, row)
                          : draft.arguments[row].type ? draft.arguments[row].type
                                                      : widestBound(op.as<LoopNestOp>(), row);
      const bool isUnsigned = UnsignedClause(op) && kind.name != "steps";
      if (isRow && overflows(operand, wanted, isUnsigned))
        lexer.fail(draft.start, "a bound or step of this loop does not fit its index, which is " +
                                    llvm::Twine(isUnsigned ? "an unsigned " : "a signed ") +
                                    wanted.str());
      // What cannot be converted is left to the verifier.
      if (const Value converted = convert(scope, b, operand, wanted, isUnsigned))
        changes |= std::exchange(operand, converted) != converted;
    }
    if (changes) {
      (state ? *state : state.emplace(op)).clear(field);
      state->addAll(field, operands);
    }
  }
  if (state)
    b.update(op, *state);
}

void MarkText::resolveRecipes(Op op, const Draft &draft) {
  std::optional<OpState> state;
  for (const auto [field, kind] : llvm::enumerate(op.info().fields)) {
    if (!listsRecipes(kind) || !op.isPresent(field))
      continue;
    (state ? *state : state.emplace(op)).clear(field);
    for (const auto [name, variable] :
         llvm::zip(op.list<Symbol>(field), op.list<Value>(field + 1))) {
      const Op declared = scope.terms.module.lookup(name);
      const bool suits = declared && llvm::StringRef(kind.detail).contains(declared.mnemonic());
      const Symbol builtIn = suits
                                 ? Symbol()
                                 : builtInRecipe(name.str(), kind.detail == "omp.declare_reduction",
                                                 variable, draft.start);
      state->add(field, builtIn ? builtIn : name);
    }
  }
  if (state)
    scope.b.update(op, *state);
}

/// Null if there is none of that name.
Symbol MarkText::builtInRecipe(llvm::StringRef name, bool reduces, Value variable,
                               const text::Token &at) {
  const auto [purpose, spelledType] = name.split('.');
  const auto *const reducer = llvm::find(reducerNames, purpose);
  if (reduces ? reducer == std::end(reducerNames)
              : purpose != "private" && purpose != "firstprivate")
    return {};
  Type type = scope.variableAt(variable);
  if (!spelledType.empty()) {
    Diagnostics ignored;
    text::Lexer suffix(spelledType, {}, ignored);
    text::TermParser typeParser(scope.terms.module, suffix);
    typeParser.seesModulesAliases = true;
    type = typeParser.parseType();
    if (suffix.failed() || !suffix.token().is(text::Token::End))
      return {};
  }
  if (!type) {
    lexer.fail(at, "the variable for '@" + name + "' has no known type; append one, as in '@" +
                       name + ".i64'");
    return {};
  }
  return reduces                ? declareReduction(scope.b, Reducer(reducer - reducerNames), type)
         : purpose == "private" ? declarePrivate(scope.b, type)
                                : declareFirstprivate(scope.b, type);
}

void MarkText::rebindArguments() {
  for (const auto [host, before, now] : llvm::zip_equal(hostArguments, given, arguments)) {
    if (now == before || llvm::isa<llvm::ConstantData, llvm::Function>(host))
      continue;
    if (now.type() != scope.terms.type(host->getType())) {
      scope.terms.error(mark, "the text turns an argument of type " +
                                  scope.terms.type(host->getType()).str() + " into one of type " +
                                  now.type().str());
      continue;
    }
    const bool isMapped = mapped.contains(now);
    // The region computes its way into a mapped variable from the device's address of that.
    const auto rebind = [&](llvm::Value *address) {
      if (holderOf(address) || !now.type().is(Type::Pointer) ||
          (isMapped &&
           llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(llvm::getUnderlyingObject(address))))
        scope.define(address, now);
      else
        scope.redefineAddress(address, now);
    };
    rebind(host);
    // An array's first element stands for the array, which then is the argument.
    const Type copied = arrays.lookup(now);
    while ((isMapped || copied) && selectsFirstElement(host) &&
           scope.terms.type(llvm::cast<llvm::GEPOperator>(host)->getResultElementType()) != copied)
      rebind(host = withoutIdleCasts(llvm::cast<llvm::GEPOperator>(host)->getPointerOperand()));
  }
}

void MarkText::storeArguments(const llvm::DenseSet<const llvm::AllocaInst *> &scratch) {
  Builder &b = scope.b;
  for (const auto [host, before, now] : llvm::zip_equal(hostArguments, given, arguments))
    if (llvm::Value *holder = now != before ? holderOf(host) : nullptr;
        holder && !scratch.contains(llvm::dyn_cast<llvm::AllocaInst>(holder)))
      scope.referents[scope.createVariable(holder, now)] = now;
  for (Stored &variable : stored) {
    const Value contents = variable.op.region(0).entry().arguments()[variable.position];
    const Value copy = arguments[variable.argument];
    llvm::Value *address = hostArguments[variable.argument];
    // A `lastprivate` or `linear` loop variable has its copy already.
    if (copy != given[variable.argument] && !copy.definingOp() &&
        copy.block().region().owner().has(Trait::LoopWrapper)) {
      b.createStore(contents, variable.slot = copy);
    } else {
      variable.slot = scope.createVariable(address, contents);
      if (llvm::Value *holder = holderOf(address))
        scope.createVariable(holder, variable.slot);
    }
  }
}

Value MarkText::updatedVariable() const {
  return !stored.empty() && stored.back().op == opened.back() && opened.back().is<AtomicUpdateOp>()
             ? stored.back().slot
             : Value();
}

} // namespace davit::marks
