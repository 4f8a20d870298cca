// Builds any op from the generated tables, by the names of the op and its fields.

#include "lower/api/c/Session.h"

using namespace davit;
using llvm::StringRef;

namespace {

StringRef setterOf(Storage storage) {
  switch (storage) {
  case Storage::Operand:
  case Storage::Constant:
    return "davitAddValue";
  case Storage::Successor:
    return "davitAddSuccessor";
  case Storage::Flag:
  case Storage::Integer:
  case Storage::Positive:
    return "davitAddInteger";
  case Storage::Type:
  case Storage::Signature:
    return "davitAddType";
  case Storage::Enum:
  case Storage::Bits:
  case Storage::String:
  case Storage::Symbol:
  case Storage::Attributes:
  case Storage::Path:
    return "davitAddText";
  }
  llvm_unreachable("unknown storage");
}

/// A field that is about to be given a value.
struct Field {
  c::Session &session;
  OpState &state;
  unsigned number;

  const FieldInfo &info() const { return opInfo(state.code()).fields[number]; }
  template <typename T> void add(const T &item) const { state.add(number, item); }
  void fail(const llvm::Twine &problem) const {
    session.fail("'" + StringRef(info().name) + "' of '" + opInfo(state.code()).name + "' " +
                 problem);
  }
};

std::optional<Field> fieldFor(StringRef setter, c::Session *session, DavitOpRef op,
                              const char *name) {
  c::Draft *draft = c::unbuilt(session, op);
  if (!draft)
    return std::nullopt;
  const std::optional<unsigned> number = findField(*session, opInfo(draft->fields->code()), name);
  if (!number)
    return std::nullopt;
  const Field field{*session, *draft->fields, *number};
  assert(*number < 32 && "givenFields has one bit for each field");
  const uint32_t bit = 1U << *number;
  if (setter != setterOf(field.info().storage)) {
    field.fail("is set by " + setterOf(field.info().storage) + ", not by " + setter);
    return std::nullopt;
  }
  if (!field.info().isList && (draft->givenFields & bit) != 0) {
    field.fail("is no list, and has been set already");
    return std::nullopt;
  }
  draft->givenFields |= bit;
  return field;
}

/// Sets an enum field from the name of one case, or a bit field from any number of names.
void addCases(const Field &field, StringRef text) {
  const std::span<const std::string_view> cases = field.info().cases;
  const bool isBits = field.info().storage == Storage::Bits;
  llvm::SmallVector<StringRef> words{text};
  if (isBits) {
    words.clear();
    llvm::SplitString(text, words, ", ");
  }
  uint64_t value = 0;
  for (const StringRef word : words) {
    const auto found = std::ranges::find(cases, std::string_view(word));
    if (found == cases.end() || word.empty())
      return field.fail("has no case '" + word + "'; its cases are " +
                        llvm::join(cases.subspan(cases[0].empty() ? 1 : 0), ", "));
    const auto index = uint64_t(found - cases.begin());
    value |= isBits ? uint64_t(1) << index : index;
  }
  field.add(value);
}

} // namespace

c::Draft *c::unbuilt(Session *session, DavitOpRef op) {
  Draft *draft = canBuild(session) ? session->get(op) : nullptr;
  if (!draft || draft->fields)
    return draft;
  session->fail("this '" + draft->op.mnemonic() + "' has been built already");
  return nullptr;
}

std::optional<unsigned> c::findField(Session &session, const OpInfo &op, const char *name) {
  if (!session.has(name, "the field's name"))
    return std::nullopt;
  const std::optional<unsigned> number = op.findField(name);
  const auto names = llvm::map_range(op.fields, [](const FieldInfo &field) { return field.name; });
  if (!number)
    session.fail("'" + StringRef(op.name) + "' has no field '" + name + "'" +
                 (names.empty() ? "" : "; its fields are " + llvm::join(names, ", ")));
  return number;
}

void davitSetLocation(DavitModuleRef module, const char *file, unsigned line, unsigned column) {
  if (c::canBuild(module) && module->has(file, "the file name"))
    module->builder.setLocation(file, line, column);
}

DavitOpRef davitStartOp(DavitModuleRef module, const char *name) {
  if (!c::canBuild(module) || !module->has(name, "the op's name"))
    return nullptr;
  if (const OpInfo *info = findOp(name))
    return module->wrap(c::Draft{std::make_unique<OpState>(info->code)});
  module->fail("there is no op '" + StringRef(name) + "'");
  return nullptr;
}

void davitAddValue(DavitModuleRef module, DavitOpRef op, const char *field, DavitValueRef value) {
  const std::optional<Field> into = fieldFor(__func__, module, op, field);
  const Value given = into ? module->get(value) : Value();
  if (!given)
    return;
  if (into->info().storage == Storage::Operand)
    into->add(given);
  else if (given.constant())
    into->add(given.constant());
  else
    into->fail("takes a constant");
}

void davitAddType(DavitModuleRef module, DavitOpRef op, const char *field, DavitTypeRef type) {
  const std::optional<Field> into = fieldFor(__func__, module, op, field);
  const Type given = into ? module->get(type) : Type();
  if (!given)
    return;
  if (into->info().storage == Storage::Signature && !given.is(Type::Function))
    into->fail("takes a function type, not " + given.str());
  else
    into->add(given);
}

void davitAddInteger(DavitModuleRef module, DavitOpRef op, const char *field, int64_t value) {
  const std::optional<Field> into = fieldFor(__func__, module, op, field);
  if (!into)
    return;
  // In a list, zero means that the element is absent.
  if (into->info().storage == Storage::Positive && value < (into->info().isList ? 0 : 1))
    into->fail("must be positive");
  else if (into->info().storage == Storage::Flag && value != 0 && value != 1)
    into->fail("is a flag, which takes 0 or 1");
  else
    into->add(value);
}

void davitAddText(DavitModuleRef module, DavitOpRef op, const char *field, const char *text) {
  const std::optional<Field> into = fieldFor(__func__, module, op, field);
  if (!into || !module->has(text, "the text"))
    return;
  const Storage storage = into->info().storage;
  if (storage == Storage::String)
    into->add(module->ir().name(text));
  else if (storage == Storage::Symbol)
    into->add(module->ir().symbol(text));
  else if (storage == Storage::Path)
    c::readTerm(*module, text, [&](text::TermParser &terms) { into->add(terms.parsePath()); });
  else if (storage == Storage::Attributes)
    c::readTerm(*module, text,
                [&](text::TermParser &terms) { into->add(terms.parseAttributes()); });
  else
    addCases(*into, text);
}

void davitAddSuccessor(DavitModuleRef module, DavitOpRef op, const char *field, DavitBlockRef block,
                       const DavitValueRef *arguments, size_t count) {
  const std::optional<Field> into = fieldFor(__func__, module, op, field);
  if (!into || !module->hasArray(arguments, count, "the array of arguments"))
    return;
  Successor successor{module->get(block)};
  for (DavitValueRef argument : llvm::ArrayRef(arguments, count))
    successor.arguments.push_back(module->get(argument));
  if (successor.block && !llvm::is_contained(successor.arguments, Value()))
    into->add(successor);
}

DavitValueRef davitBuild(DavitModuleRef module, DavitOpRef op) {
  c::Draft *draft = c::unbuilt(module, op);
  if (!draft)
    return nullptr;
  const OpInfo &info = opInfo(draft->fields->code());
  if (!info.has(Trait::TopLevel) && !module->builder.insertionBlock()) {
    module->fail("'" + StringRef(info.name) + "' must stand in a region, and none is open");
    return nullptr;
  }
  draft->op = module->builder.create(*draft->fields, std::vector<BodyBuilder>(draft->hostRegions));
  draft->fields.reset();
  return module->wrap(draft->op.result());
}
