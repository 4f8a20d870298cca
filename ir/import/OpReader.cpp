// The table-driven part of reading an op. A property is decoded by what its field stores, so the
// tables below hold only the names and numbers in which MLIR differs from Davit.
#include "ir/import/OpReader.h"

#include "ir/TypeRules.h"

namespace davit::importer {

using llvm::StringLiteral;

namespace {

/// Properties whose field has the same name, in camel case.
constexpr StringRef sameNames[] = {"predicate",
                                   "mask",
                                   "nontemporal",
                                   "invariant",
                                   "weak",
                                   "linkage",
                                   "dso_local",
                                   "section",
                                   "unnamed_addr",
                                   "constant",
                                   "private_syms",
                                   "private_maps",
                                   "reduction_syms",
                                   "in_reduction_syms",
                                   "task_reduction_syms",
                                   "copyprivate_syms",
                                   "nowait",
                                   "schedule_simd",
                                   "safelen",
                                   "simdlen",
                                   "alignments",
                                   "depend_kinds",
                                   "untied",
                                   "mergeable",
                                   "nogroup",
                                   "hint",
                                   "memory_order",
                                   "map_type",
                                   "stride_in_bytes"};

/// The other properties. One that is listed twice goes to the first of its fields that the op has.
constexpr Mapping::Property propertyFields[] = {
    // Scalar, memory, call and branch ops.
    {"overflowFlags", "wrap"},
    {"fastmathFlags", "fastMath"},
    {"fastmath", "fastMath"},
    {"isExact", "exact"},
    {"isDisjoint", "disjoint"},
    {"nonNeg", "nonNegative"},
    {"position", "path"},
    {"elem_type", "type"},
    {"noWrapFlags", "flags"},
    {"alignment", "align"},
    {"volatile_", "isVolatile"},
    {"ordering", "order"},
    {"success_ordering", "order"},
    {"failure_ordering", "failureOrder"},
    {"syncscope", "syncScope"},
    {"bin_op", "kind"},
    {"tbaa", "aliasTypes"},
    {"TailCallKind", "tail"},
    {"arg_attrs", "argumentAttributes"},
    {"arg_attrs", "parameterAttributes"},
    {"res_attrs", "resultAttributes"},
    {"loop_annotation", "loopHints"},
    {"branch_weights", "weights"},
    // Functions and globals.
    {"visibility_", "visibility"},
    {"addr_space", "addressSpace"},
    {"thread_local_", "threadLocal"},
    // OpenMP.
    {"data_sharing_type", "firstprivate", "firstprivate", "private"},
    {"private_needs_barrier", "privateBarrier"},
    {"reduction_mod", "reductionModifier"},
    {"linear_var_types", "linearTypes"},
    {"proc_bind_kind", "procBind"},
    {"schedule_kind", "schedule"},
    {"schedule_mod", "scheduleModifier"},
    {"dist_schedule_static", "distSchedule"},
    {"order", "concurrent", "concurrent"},
    {"order_mod", "orderModifier"},
    {"bind_kind", "bind"},
    {"loop_inclusive", "inclusive"},
    {"par_level_simd", "simd"},
    {"grainsize_mod", "grainsizeStrict", "strict"},
    {"num_tasks_mod", "numTasksStrict", "strict"},
    {"cancel_directive", "kind"},
    {"element_type", "type"},
    {"var_type", "type"},
    {"map_capture_type", "byCopy", "ByCopy", "ByRef"},
    {"members_index", "memberPaths"},
    {"partial_map", "partial"},
    {"mapper_id", "mapper"},
    {"name", "label"},
};

/// Properties that only permit optimizations which the IR cannot express, or that restate a fact.
constexpr StringRef dispensable[] = {"access_groups",  "alias_scopes",    "noalias_scopes",
                                     "invariantGroup", "dereferenceable", "omp.composite",
                                     "atomic_control", "op_bundle_sizes"};

/// Enums that MLIR prints as numbers: Davit's words for 0, 1, 2 and so on.
constexpr std::pair<StringLiteral, StringLiteral> numberings[] = {
    {"IntPredicate", "eq ne slt sle sgt sge ult ule ugt uge"},
    {"FloatPredicate", "false oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno true"},
    {"MemoryOrder", "none relaxed relaxed ? acquire release acq_rel seq_cst"},
    {"RmwKind", "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin"},
    {"Visibility", "default hidden protected"},
    {"UnnamedAddress", "none local global"}};

constexpr std::pair<StringLiteral, StringLiteral> synonyms[] = {
    {"storage", "none"},   {"defaultmod", "none"}, {"del", "delete"},
    {"priv", "private"},   {"ompx_hold", "hold"},  {"attach_none", "attach_never"},
    {"master", "primary"}, {"tail", "may"},        {"musttail", "must"},
    {"notail", "never"}};

/// The number of the field's case that MLIR calls `word`; -1 for "none".
int caseNumber(const FieldInfo &field, StringRef word, Attr value) {
  word.consume_front("taskdepend");
  for (const auto &[mlir, davit] : synonyms)
    if (word == mlir && !llvm::is_contained(field.cases, std::string_view(word)))
      word = davit;
  const auto found = llvm::find(field.cases, std::string_view(word));
  if (found != field.cases.end())
    return static_cast<int>(found - field.cases.begin());
  if (word != "none")
    value.failUnsupported();
  return -1;
}

bool isNumbered(Attr value) {
  return !value.spelling().empty() && llvm::isDigit(value.spelling()[0]);
}

detail::Word decodeEnum(const FieldInfo &field, Attr value) {
  StringRef word = "?";
  if (!isNumbered(value)) {
    word = value.keywords().front();
  } else {
    for (auto [name, numbering] : numberings) {
      StringRef words = name == StringRef(field.detail) ? numbering : StringRef();
      for (int64_t left = words.empty() ? 0 : value.integer(); left > 0 && !words.empty(); --left)
        words = words.split(' ').second;
      word = words.empty() ? word : words.split(' ').first;
    }
  }
  return std::max(caseNumber(field, word, value), 0);
}

} // namespace

// Where MLIR prints a set of flags as a number, its bits are in the same order as Davit's.
detail::Word decodeBits(const FieldInfo &field, Attr value) {
  const uint32_t all = (1U << field.cases.size()) - 1;
  if (isNumbered(value))
    return value.natural(all);
  uint32_t bits = 0;
  for (const StringRef word : value.keywords()) {
    if (word == "fast" && field.detail == "FastMath")
      bits = all;
    else if (const int bit = word == "none" ? -1 : caseNumber(field, word, value); bit >= 0)
      bits |= 1U << bit;
  }
  return bits;
}

Value defineGlobal(Builder &builder, StringRef name, Constant value, Linkage linkage,
                   bool isConstant) {
  GlobalOperands global;
  global.name = builder.module().symbol(name);
  global.type = value.type();
  global.value = value;
  global.linkage = linkage;
  global.constant = isConstant;
  if (!builder.module().lookup(global.name))
    builder.createGlobal(global);
  return builder.address(name);
}

Mapping::Mapping(const OpRule &rule) : rule(rule) {
  const OpInfo &info = opInfo(rule.code);
  if (!rule.operands) {
    for (const auto [number, field] : llvm::enumerate(info.fields))
      if (field.storage == Storage::Operand)
        operandFields.push_back(number);
    if (info.result.kind == TypeRule::Same)
      resultTypeField = info.findField("type");
  }
  for (const StringRef name : llvm::split(rule.operands ? rule.operands : "", ' ')) {
    assert((name.empty() || name == "-" || info.findField(name)) && "the op has no such field");
    if (!name.empty())
      operandFields.push_back(info.findField(name).value_or(dropped));
  }
  for (const StringRef name : sameNames)
    if (const auto number = info.findField(llvm::convertToCamelFromSnakeCase(name)))
      properties.push_back({{name, ""}, *number});
  for (const Property &property : propertyFields)
    if (const std::optional<unsigned> number = info.findField(property.field))
      properties.emplace_back(property, *number);
}

OpReader::OpReader(Importer &importer, GenericOp &syntax, const Mapping &mapping)
    : importer(importer), syntax(syntax), mapping(mapping), state(mapping.rule.code) {
  for (const auto [name, type] : llvm::zip(syntax.operands, syntax.operandTypes))
    operands.push_back(importer.scope.use(name, type));
}

void OpReader::read() {
  if (mapping.rule.regions != 0 && !hasRegions(mapping.rule.regions))
    return;
  if (mapping.hook.before)
    mapping.hook.before(*this);
  if (mapping.rule.read)
    mapping.rule.read(*this);
  else
    translate();
  rejectUnused();
  if (!mapping.hook.after || !made || failed())
    return;
  const Block block = builder.insertionBlock();
  mapping.hook.after(*this, made);
  builder.setInsertionPointToEnd(block);
}

void OpReader::rejectUnused() {
  if (!regionsUsed)
    hasRegions(0);
  if (!successorsUsed)
    hasSuccessors(0);
  if (!resultsUsed)
    hasResults(0);
  syntax.properties.ignore(dispensable);
  syntax.rejectUnread();
}

Op OpReader::translate() {
  takeOperands();
  return complete();
}

Op OpReader::complete() {
  takeProperties();
  return create();
}

Op OpReader::complete(const OpState &fields) {
  state = fields;
  return complete();
}

unsigned OpReader::field(std::string_view name) const {
  const std::optional<unsigned> number = opInfo(state.code()).findField(name);
  assert(number && "the op has no such field");
  return *number;
}

Attr OpReader::require(StringRef property) {
  if (const Attr value = take(property))
    return value;
  fail("'" + syntax.name + "' needs the property '" + property + "'");
  return {source, syntax.name.take_front(0)};
}

bool OpReader::hasCount(size_t actual, size_t expected, const char *what) {
  if (actual != expected)
    fail("'" + syntax.name + "' must have " + Twine(expected) + " " + what +
         (expected == 1 ? "" : "s") + ", not " + Twine(actual));
  return !failed();
}

bool OpReader::hasOperands(size_t count) { return hasCount(operands.size(), count, "operand"); }

bool OpReader::hasResults(size_t count) {
  resultsUsed = true;
  return hasCount(syntax.resultTypes.size(), count, "result");
}

bool OpReader::hasSuccessors(size_t count) {
  successorsUsed = true;
  return hasCount(syntax.successors.size(), count, "successor");
}

bool OpReader::hasRegions(size_t count) {
  regionsUsed = true;
  return hasCount(syntax.regions.size(), count, "region");
}

Type OpReader::resultType() {
  return syntax.resultTypes.empty() ? Type() : types.read(syntax.resultTypes.front());
}

llvm::SmallVector<llvm::ArrayRef<Value>> OpReader::segments(size_t count) {
  const Attr property = require("operandSegmentSizes");
  llvm::SmallVector<llvm::ArrayRef<Value>> groups;
  llvm::ArrayRef<Value> rest = operands;
  for (const Attr size : property.elements()) {
    groups.push_back(rest.take_front(size.natural(rest.size())));
    rest = rest.drop_front(groups.back().size());
  }
  if (groups.size() != count || !rest.empty())
    property.fail("expected " + Twine(count) + " sizes that add up to " + Twine(operands.size()));
  groups.resize(count);
  return groups;
}

void OpReader::takeOperands() {
  const std::span<const FieldInfo> fields = opInfo(state.code()).fields;
  const size_t count = mapping.operandFields.size();
  if (mapping.resultTypeField)
    state.add(*mapping.resultTypeField, resultType());
  const bool segmented = mapping.rule.operands && count > 1 && take("operandSegmentSizes");
  const auto groups = segmented ? segments(count) : llvm::SmallVector<llvm::ArrayRef<Value>>();
  llvm::ArrayRef<Value> rest = segmented ? llvm::ArrayRef<Value>() : operands;
  for (const auto [index, number] : llvm::enumerate(mapping.operandFields)) {
    const bool isList = number == Mapping::dropped || fields[number].isList;
    // Without `operandSegmentSizes`, the remaining lists share the operands equally.
    const llvm::ArrayRef<Value> group =
        segmented ? groups[index] : rest.take_front(isList ? rest.size() / (count - index) : 1);
    rest = rest.drop_front(segmented ? 0 : group.size());
    if (!isList && group.size() > 1)
      fail("'" + syntax.name + "' has too many operands");
    if (number != Mapping::dropped)
      state.addAll(number, group);
  }
  if (!rest.empty())
    fail("'" + syntax.name + "' has too many operands");
}

void OpReader::takeProperties() {
  for (const Dictionary::Entry &entry : syntax.properties.entries())
    for (const auto &[property, number] : mapping.properties)
      if (!entry.taken && property.name == entry.name)
        takeProperty(property, number, take(entry.name));
}

void OpReader::takeProperty(const Mapping::Property &property, unsigned number, Attr value) {
  const FieldInfo &field = opInfo(state.code()).fields[number];
  // MLIR lists the attributes of all results, of which there is at most one.
  if (!field.isList && field.name != "resultAttributes")
    return state.add(number, decode(property, field, value));
  llvm::SmallVector<detail::Word> words;
  for (const Attr element : value.elements())
    words.push_back(decode(property, field, element));
  // An access with a TBAA tag that the IR cannot express may alias anything, so it keeps no tag.
  if (field.name != "aliasTypes" || !llvm::is_contained(words, 0))
    state.addAll(number, words);
}

detail::Word OpReader::decode(const Mapping::Property &property, const FieldInfo &field,
                              Attr value) {
  switch (field.storage) {
  case Storage::Flag:
    if (property.whenTrue.empty())
      return value.flag() ? 1 : 0;
    if (value.keywords().front() == property.whenTrue)
      return 1;
    if (value.keywords().front() != property.whenFalse)
      value.failUnsupported();
    return 0;
  case Storage::Enum:
    return decodeEnum(field, value);
  case Storage::Bits:
    return decodeBits(field, value);
  case Storage::String:
    return value.spelling() == "\"\"" ? 0 : module.name(value.string()).word();
  case Storage::Symbol:
    return (field.name == "aliasTypes" ? facts.aliasType(value) : symbol(value)).word();
  case Storage::Type:
    return types.read(value).word();
  case Storage::Path:
    return module.path(value.integers()).word();
  case Storage::Attributes:
    return (field.name == "loopHints" ? facts.loopHints(value) : facts.parameterAttributes(value))
        .word();
  default:
    return value.integer();
  }
}

Op OpReader::create() {
  const Type declared = resultType();
  if (failed())
    return {};
  const Op op = made = builder.create(state, {}, state.code() == OpCode::Call ? declared : Type());
  if (!declared)
    return op;
  // A map's result is a pointer in MLIR, but has an opaque type in Davit.
  if (op.result().type() != declared && !op.is<MapInfoOp>())
    fail("'" + syntax.name + "' cannot give a result of type " + declared.str() + " here");
  defineResult(op.result());
  return failed() ? Op() : op;
}

void OpReader::defineResults(llvm::ArrayRef<Value> values) {
  if (!hasResults(values.size()))
    return;
  for (const GenericOp::ValueName &group : syntax.results)
    for (uint64_t number = 0; number < group.number; ++number)
      importer.scope.define({group.name, number}, values.consume_front());
}

void OpReader::readRegion(StringRef text, Op op, unsigned index, size_t count) {
  if (failed() || isEmpty(text))
    return;
  const Block entry = builder.appendBlock(op.region(index), regionArgumentTypes(op, index));
  importer.readRegion(text, entry, llvm::to_vector(entry.arguments().slice(0, count)));
}

void OpReader::closeRegion(Region region) {
  const Block block = region.entry(), outer = builder.insertionBlock();
  if (!block || (block.back() && block.back().has(Trait::Terminator)))
    return;
  builder.setInsertionPointToEnd(block);
  builder.createYield();
  builder.setInsertionPointToEnd(outer);
}

} // namespace davit::importer
