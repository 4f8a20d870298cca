// Reads TableGen records into the model, in the order in which they were written.

#include "ir/gen/Model.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/TableGen/Error.h>

namespace davit::gen {
namespace {

using llvm::Record;

// An op's record says with one bit for each field whether it is present.
constexpr size_t maxFields = 32;

std::vector<const Record *> inOrder(const llvm::RecordKeeper &records, llvm::StringRef base) {
  std::vector<const Record *> found = records.getAllDerivedDefinitions(base);
  llvm::sort(found, llvm::LessRecordByID());
  return found;
}

std::string text(const Record *record, llvm::StringRef field) {
  return record->getValueAsString(field).str();
}

Rule readRule(const Record *rule) { return {text(rule, "name"), text(rule, "opaque")}; }

// An instance such as ArrayOf<X> has no name of its own, so it goes by its class.
llvm::StringRef kindName(const Record *kind) {
  return kind->isAnonymous() ? kind->getDirectSuperClasses().front().first->getName()
                             : kind->getName();
}

Field readField(const Record *owner, llvm::StringRef name, const llvm::Init *init) {
  const auto *def = llvm::dyn_cast<llvm::DefInit>(init);
  if (!def || !def->getDef()->isSubClassOf("Kind"))
    llvm::PrintFatalError(owner, "field '" + name + "' has no attribute kind");
  const Record *kind = def->getDef();
  if (text(kind, "cppType").empty())
    llvm::PrintFatalError(owner, "attribute kind '" + kindName(kind) + "' of field '" + name +
                                     "' states no C++ type");
  return {name.str(),
          text(kind, "cppType"),
          text(kind, "elementType"),
          text(kind, "storage"),
          text(kind, "detail"),
          readRule(kind->getValueAsDef("rule")),
          readRule(kind->getValueAsDef("binds"))};
}

FieldGroup readGroup(const Record *record, llvm::StringRef suffix, llvm::StringRef spelling) {
  llvm::StringRef name = record->getName();
  if (!name.consume_back(suffix))
    llvm::PrintFatalError(record, "the name of this record must end in '" + suffix + "'");
  FieldGroup group{
      name.str(), text(record, spelling), text(record, "summary"), text(record, "format"), {}, {}};
  const llvm::DagInit *members = record->getValueAsDag("members");
  for (unsigned i = 0; i < members->getNumArgs(); ++i)
    group.fields.push_back(readField(record, members->getArgNameStr(i), members->getArg(i)));
  if (const std::string problem = compileFormat(group); !problem.empty())
    llvm::PrintFatalError(record, "bad format: " + problem);
  return group;
}

Region readRegion(const Record *record) {
  Region region{text(record, "name"), {}, record->getValueAsBit("optional")};
  for (const Record *rule : record->getValueAsListOfDefs("arguments"))
    region.arguments.push_back(readRule(rule));
  return region;
}

Op readOp(const Record *record, const std::vector<const Record *> &clauses) {
  Op op{readGroup(record, "Op", "name"),
        {},
        {},
        {},
        readRule(record->getValueAsDef("result")),
        text(record->getValueAsDef("typeClass"), "name")};
  for (const Record *clause : record->getValueAsListOfDefs("clauses"))
    op.clauses.push_back(llvm::find(clauses, clause) - clauses.begin());
  for (const Record *region : record->getValueAsListOfDefs("regions"))
    op.regions.push_back(readRegion(region));
  for (const Record *trait : record->getValueAsListOfDefs("traits"))
    op.traits.push_back(trait->getName().str());
  return op;
}

void checkFields(const Record *record, const std::vector<Field> &fields) {
  if (fields.size() > maxFields)
    llvm::PrintFatalError(record, "an op has at most " + llvm::Twine(maxFields) + " fields");
  llvm::StringSet<> seen;
  for (const Field &field : fields)
    if (!seen.insert(field.name).second)
      llvm::PrintFatalError(record, "two fields are named '" + field.name + "'");
}

} // namespace

Model::Model(const llvm::RecordKeeper &records) {
  for (const Record *record : inOrder(records, "Enum")) {
    const std::vector<llvm::StringRef> cases = record->getValueAsListOfStrings("cases");
    enums.push_back(
        {record->getName().str(), {cases.begin(), cases.end()}, record->isSubClassOf("BitEnum")});
  }
  for (const Record *record : inOrder(records, "Trait"))
    traits.push_back(record->getName().str());
  const std::vector<const Record *> clauseRecords = inOrder(records, "Clause");
  for (const Record *record : clauseRecords)
    clauses.push_back(readGroup(record, "Clause", "keyword"));
  for (const Record *record : inOrder(records, "Op")) {
    ops.push_back(readOp(record, clauseRecords));
    checkFields(record, allFields(ops.back()));
  }
}

std::vector<Field> Model::allFields(const Op &op) const {
  std::vector<Field> fields = op.fields;
  for (const size_t clause : op.clauses)
    llvm::append_range(fields, clauses[clause].fields);
  return fields;
}

} // namespace davit::gen
