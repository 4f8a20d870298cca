#include "ir/import/Facts.h"

#include <llvm/Support/ModRef.h>

namespace davit::importer {
namespace {

using llvm::StringLiteral;

struct Renaming {
  StringLiteral mlir, llvm;
};

// The attributes of parameters, by the argument that they take.
constexpr StringLiteral takingType[] = {"byref", "byval", "elementtype", "sret"};
constexpr StringLiteral takingNumber[] = {"align", "alignstack", "dereferenceable",
                                          "dereferenceable_or_null"};
constexpr StringLiteral takingNothing[] = {
    "allocalign", "allocptr", "dead_on_return", "dead_on_unwind", "immarg",    "inreg",
    "nest",       "noalias",  "nofree",         "nonnull",        "noundef",   "readnone",
    "readonly",   "returned", "signext",        "writable",       "writeonly", "zeroext"};

constexpr Renaming functionFlags[] = {
    {"no_inline", "noinline"},        {"always_inline", "alwaysinline"},
    {"inline_hint", "inlinehint"},    {"no_unwind", "nounwind"},
    {"will_return", "willreturn"},    {"optimize_none", "optnone"},
    {"convergent", "convergent"},     {"llvm.nosync", "nosync"},
    {"llvm.nocallback", "nocallback"}};

/// Attributes of functions that take a string. LLVM spells their names with `-` for `_`.
constexpr StringLiteral functionStrings[] = {"target_cpu",
                                             "tune_cpu",
                                             "frame_pointer",
                                             "target_features",
                                             "prefer_vector_width",
                                             "reciprocal_estimates",
                                             "no_infs_fp_math",
                                             "no_nans_fp_math",
                                             "no_signed_zeros_fp_math",
                                             "denormal_fp_math",
                                             "denormal_fp_math_f32",
                                             "fp_contract",
                                             "instrument_function_entry",
                                             "instrument_function_exit"};

struct LoopHint {
  enum Form : uint8_t { Number, Boolean, NegatedBoolean, IfTrue, IfFalse };
  StringLiteral group, field, name;
  Form form;
};

constexpr LoopHint loopHintForms[] = {
    {"", "mustProgress", "mustprogress", LoopHint::IfTrue},
    {"", "disableNonforced", "disable_nonforced", LoopHint::IfTrue},
    {"", "isVectorized", "isvectorized", LoopHint::Boolean},
    {"vectorize", "disable", "vectorize.enable", LoopHint::NegatedBoolean},
    {"vectorize", "predicateEnable", "vectorize.predicate.enable", LoopHint::Boolean},
    {"vectorize", "scalableEnable", "vectorize.scalable.enable", LoopHint::Boolean},
    {"vectorize", "width", "vectorize.width", LoopHint::Number},
    {"interleave", "count", "interleave.count", LoopHint::Number},
    {"unroll", "disable", "unroll.disable", LoopHint::IfTrue},
    {"unroll", "disable", "unroll.enable", LoopHint::IfFalse},
    {"unroll", "count", "unroll.count", LoopHint::Number},
    {"unroll", "full", "unroll.full", LoopHint::IfTrue},
    {"unroll", "runtimeDisable", "unroll.runtime.disable", LoopHint::IfTrue},
    {"unrollAndJam", "disable", "unroll_and_jam.disable", LoopHint::IfTrue},
    {"unrollAndJam", "disable", "unroll_and_jam.enable", LoopHint::IfFalse},
    {"unrollAndJam", "count", "unroll_and_jam.count", LoopHint::Number},
    {"distribute", "disable", "distribute.enable", LoopHint::NegatedBoolean},
    {"licm", "disable", "licm.disable", LoopHint::IfTrue},
    {"peeled", "count", "peeled.count", LoopHint::Number}};

/// The value of a string attribute in LLVM, from a string, a boolean, an enum or a feature list.
std::string attributeText(Source &source, Attr value) {
  StringRef spelling = value.spelling();
  if (spelling.starts_with('"'))
    return value.string();
  if (!spelling.starts_with('#'))
    return value.flag() ? "true" : "false";
  Cursor cursor(source, spelling.drop_until([](char c) { return c == '<'; }));
  const StringRef inner = cursor.enclosed('<');
  if (!inner.starts_with('['))
    return inner.trim('"').str();
  std::string features;
  for (const Attr feature : Attr(source, inner).elements())
    features += (features.empty() ? "" : ",") + feature.string();
  return features;
}

llvm::ModRefInfo accessOf(Attr kind) {
  const StringRef word = kind.spelling();
  return word == "none"    ? llvm::ModRefInfo::NoModRef
         : word == "read"  ? llvm::ModRefInfo::Ref
         : word == "write" ? llvm::ModRefInfo::Mod
                           : llvm::ModRefInfo::ModRef;
}

} // namespace

Location FactReader::location(StringRef spelling) {
  if (const auto found = locations.find(spelling); found != locations.end())
    return found->second;
  const NestingGuard guard(source, depth, spelling, "locations");
  if (source.failed())
    return {};
  Cursor cursor(source, source.resolve(spelling));
  cursor.consume("loc(");
  const Location location = parseLocation(cursor);
  return spelling.starts_with('#') ? locations[spelling] = location : location;
}

// Reading stops at the first file position, because an op keeps only one.
Location FactReader::parseLocation(Cursor &cursor) {
  while (cursor.consume("callsite("))
    ;
  if (cursor.peek() == '#')
    return location(cursor.identifier('#'));
  if (cursor.consume("fused")) {
    if (cursor.peek() == '<')
      cursor.enclosed('<');
    cursor.expect('[');
    for (bool first = true; cursor.nextItem(first, ']');)
      if (const Location part = location(cursor.item()); part.file)
        return part;
    return {};
  }
  if (cursor.consume("unknown"))
    return {};

  Cursor atName = cursor;
  const StringRef name = cursor.quoted();
  if (cursor.peek() == '(')
    return location(cursor.enclosed('('));
  if (!cursor.consume(':'))
    return {};
  Name &file = files[name];
  if (!file)
    file = module.name(atName.string());
  const auto line = static_cast<uint32_t>(cursor.natural());
  return {file, line, cursor.consume(':') ? static_cast<uint32_t>(cursor.natural()) : 0};
}

Symbol FactReader::aliasType(Attr tag) {
  if (const auto found = aliasTypes.find(tag.spelling()); found != aliasTypes.end())
    return found->second;
  const Attr access = tag.fields().take("access_type");
  const Symbol symbol = access ? aliasNode(access) : Symbol();
  return aliasTypes[tag.spelling()] = symbol;
}

Symbol FactReader::aliasNode(Attr node) {
  if (const auto found = aliasTypes.find(node.spelling()); found != aliasTypes.end())
    return found->second;
  const NestingGuard guard(source, depth, node.spelling(), "alias types");
  if (source.failed() || !node.spelling().ends_with('>'))
    return {};
  Dictionary fields = node.fields();
  AliasTypeOperands type;
  type.label = module.name(fields.take("id").string());
  if (const Attr members = fields.take("members")) {
    // A scalar type has the one member `{<parent, 0>}`. Anything else is a struct, and is dropped.
    Cursor cursor(source, members.spelling());
    if (cursor.consume('{') && cursor.consume('<')) {
      const Attr parent(source, cursor.item());
      if (cursor.consume(',') && cursor.natural() == 0 && cursor.consume('>') &&
          cursor.consume('}'))
        type.within = aliasNode(parent);
    }
    if (!type.within)
      return aliasTypes[node.spelling()] = {};
  }
  type.name = freshSymbol("tbaa.");
  builder.create(type.state());
  return aliasTypes[node.spelling()] = type.name;
}

Symbol FactReader::freshSymbol(StringRef prefix) {
  for (;;)
    if (const Symbol name = module.symbol((prefix + Twine(nextNumber++)).str());
        !module.lookup(name))
      return name;
}

Attributes FactReader::loopHints(Attr annotation) {
  Dictionary groups = annotation.fields();
  llvm::SmallVector<Attribute, 4> hints;
  for (const LoopHint &hint : loopHintForms) {
    const Attr value = hint.group.empty() ? groups.take(hint.field)
                                          : groups.take(hint.group).fields().take(hint.field);
    if (!value)
      continue;
    const Name name = module.name(hint.name);
    if (hint.form == LoopHint::Number)
      hints.push_back({name, value.natural()});
    else if (hint.form == LoopHint::Boolean || hint.form == LoopHint::NegatedBoolean)
      hints.push_back({name, value.flag() == (hint.form == LoopHint::Boolean) ? 1 : 0});
    else if (value.flag() == (hint.form == LoopHint::IfTrue))
      hints.push_back({name});
  }
  return module.attributes(hints);
}

Attributes FactReader::parameterAttributes(Attr dictionary) {
  Dictionary fields = dictionary.fields();
  llvm::SmallVector<Attribute, 4> list;
  for (Dictionary::Entry &entry : fields.entries()) {
    StringRef name = entry.name;
    entry.taken = true;
    if (!name.consume_front("llvm.") || name == "range" ||
        llvm::is_contained(untrustedAttributes, name))
      continue;
    if (name == "nocapture") {
      list.push_back({module.name("captures"), llvm::CaptureInfo::none().toIntValue()});
      continue;
    }
    Attribute attribute{module.name(name)};
    if (llvm::is_contained(takingType, name))
      attribute.type = types.read(entry.value);
    else if (!llvm::is_contained(takingNumber, name) && !llvm::is_contained(takingNothing, name))
      entry.taken = false;
    else if (!entry.value.empty())
      attribute.number = Attr(source, entry.value).integer();
    list.push_back(attribute);
  }
  fields.rejectRest("attribute", "parameter");
  return module.attributes(list);
}

Attribute FactReader::memoryEffects(Attr effects) {
  using llvm::IRMemLocation;
  Dictionary fields = effects.fields();
  const llvm::MemoryEffects memory =
      llvm::MemoryEffects(accessOf(fields.take("other")))
          .getWithModRef(IRMemLocation::ArgMem, accessOf(fields.take("argMem")))
          .getWithModRef(IRMemLocation::InaccessibleMem, accessOf(fields.take("inaccessibleMem")))
          .getWithModRef(IRMemLocation::ErrnoMem, accessOf(fields.take("errnoMem")))
          .getWithModRef(IRMemLocation::TargetMem0, accessOf(fields.take("targetMem0")))
          .getWithModRef(IRMemLocation::TargetMem1, accessOf(fields.take("targetMem1")));
  return {module.name("memory"), memory.toIntValue()};
}

Attributes FactReader::functionAttributes(Dictionary &properties) {
  llvm::SmallVector<Attribute, 4> list;
  for (Dictionary::Entry &entry : properties.entries()) {
    if (entry.taken)
      continue;
    const auto named = [&](const Renaming &renaming) { return renaming.mlir == entry.name; };
    const auto *flag = llvm::find_if(functionFlags, named);
    if (flag != std::end(functionFlags) && properties.take(entry.name).flag())
      list.push_back({module.name(flag->llvm)});
    else if (llvm::is_contained(functionStrings, entry.name))
      list.push_back({.name = module.name(llvm::join(llvm::split(entry.name, '_'), "-")),
                      .text = module.name(attributeText(source, properties.take(entry.name)))});
  }
  if (const Attr effects = properties.take("memory_effects"))
    list.push_back(memoryEffects(effects));
  if (const Attr table = properties.take("uwtable_kind"); table && table.keywords()[0] != "none")
    list.push_back({module.name("uwtable"), table.keywords()[0] == "sync" ? 1 : 2});
  for (const Attr passed : properties.take("passthrough").elements()) {
    if (passed.spelling().starts_with('"'))
      list.push_back({module.name(passed.string())});
    else if (const llvm::SmallVector<Attr, 4> pair = passed.elements(); pair.size() == 2)
      list.push_back(
          {.name = module.name(pair[0].string()), .text = module.name(pair[1].string())});
    else
      passed.fail("expected a name, or a name and a value");
  }
  return module.attributes(list);
}

} // namespace davit::importer
