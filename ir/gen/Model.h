// The op definitions as the emitters see them: read from TableGen records and checked once.

#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/TableGen/Record.h>

#include <string>
#include <vector>

namespace davit::gen {

using llvm::formatv;
using llvm::raw_ostream;

struct Rule {
  std::string name, opaque;
  bool exists() const { return name != "None"; }
};

struct Field {
  std::string name, cppType, elementType, storage, detail;
  Rule rule, binds;
  bool required = false;
  bool isList() const { return !elementType.empty(); }
};

/// One step of a format. `field` counts from the first field of the op or clause.
struct Token {
  std::string kind, text;
  bool spaceBefore = false;
  size_t field = 0;
};

/// What ops and clauses have in common: fields, and a format that spells them.
struct FieldGroup {
  std::string name; // the record's, less its "Op" or "Clause"
  std::string spelling, summary, format;
  std::vector<Field> fields;
  std::vector<Token> tokens;
};

struct Region {
  std::string name;
  std::vector<Rule> arguments;
  bool optional = false;
};

struct Op : FieldGroup {
  std::vector<size_t> clauses; // indices into Model::clauses
  std::vector<Region> regions;
  std::vector<std::string> traits;
  Rule result;
  std::string typeClass;
};

struct Enum {
  std::string name;
  std::vector<std::string> cases;
  bool isBits = false;
};

struct Model {
  /// Stops the build, with a message at the offending record, if a definition is unusable.
  explicit Model(const llvm::RecordKeeper &records);

  /// The op's own fields, then those of its clauses.
  std::vector<Field> allFields(const Op &op) const;

  std::vector<Enum> enums;
  std::vector<std::string> traits;
  std::vector<FieldGroup> clauses;
  std::vector<Op> ops;
};

/// Splits `group.format` into tokens and marks the required fields. Returns an error, or "".
std::string compileFormat(FieldGroup &group);

void emitEnums(const Model &model, raw_ostream &os);
void emitDeclarations(const Model &model, raw_ostream &os);
void emitBuilderMethods(const Model &model, raw_ostream &os);
void emitDefinitions(const Model &model, raw_ostream &os);
void emitTables(const Model &model, raw_ostream &os);
void emitOpList(const Model &model, raw_ostream &os);
void emitReference(const Model &model, raw_ostream &os);

} // namespace davit::gen
