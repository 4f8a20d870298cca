// Writes the constant tables (see OpInfo.h) that drive the parser, printer, verifier and C API.

#include "ir/gen/Model.h"

namespace davit::gen {
namespace {

/// Defines an array of the rows and returns the expression for it. C++ has no empty arrays.
std::string emitArray(const char *type, const std::string &name,
                      const std::vector<std::string> &rows, raw_ostream &os) {
  if (rows.empty())
    return "{}";
  os << "constexpr " << type << " " << name << "[] = {\n  " << llvm::join(rows, ",\n  ") << "};\n";
  return name;
}

std::string ruleRow(const Rule &rule) {
  return formatv("{{TypeRule::{0}, \"{1}\"}", rule.name, rule.opaque);
}

std::string emitFormat(const FieldGroup &group, const char *suffix, raw_ostream &os) {
  std::vector<std::string> rows;
  rows.reserve(group.tokens.size());
  for (const Token &token : group.tokens)
    rows.push_back(formatv("{{FormatToken::{0}, {1}, {2}, \"{3}\"}", token.kind, token.spaceBefore,
                           token.field, token.text));
  return emitArray("FormatToken", "formatOf" + group.name + suffix, rows, os);
}

std::string emitFields(const Model &model, const Op &op, raw_ostream &os) {
  std::vector<std::string> rows;
  for (const Field &field : model.allFields(op)) {
    const bool isEnum = field.storage == "Enum" || field.storage == "Bits";
    rows.push_back(formatv("{{\"{0}\", Storage::{1}, {2}, {3}, {4}, {5}, \"{6}\", {7}}", field.name,
                           field.storage, field.isList(), field.required, ruleRow(field.rule),
                           ruleRow(field.binds), field.detail,
                           isEnum ? "casesOf" + field.detail : "{}"));
  }
  return emitArray("FieldInfo", "fieldsOf" + op.name, rows, os);
}

std::string emitClauses(const Model &model, const Op &op, raw_ostream &os) {
  std::vector<std::string> rows;
  size_t first = op.fields.size();
  for (const size_t index : op.clauses) {
    const FieldGroup &clause = model.clauses[index];
    rows.push_back(formatv("{{ClauseCode::{0}, \"{1}\", {2}, {3}, {4}}", clause.name,
                           clause.spelling, first, clause.fields.size(),
                           clause.tokens.empty() ? "{}" : "formatOf" + clause.name + "Clause"));
    first += clause.fields.size();
  }
  return emitArray("ClauseInfo", "clausesOf" + op.name, rows, os);
}

std::string emitRegions(const Op &op, raw_ostream &os) {
  std::vector<std::string> rows;
  for (const Region &region : op.regions) {
    std::vector<std::string> rules;
    llvm::transform(region.arguments, std::back_inserter(rules), ruleRow);
    rows.push_back(formatv("{{\"{0}\", {1}, {2}}", region.name, region.optional,
                           emitArray("TypeRule", region.name + "Of" + op.name, rules, os)));
  }
  return emitArray("RegionInfo", "regionsOf" + op.name, rows, os);
}

std::string opRow(const Model &model, const Op &op, raw_ostream &os) {
  std::string traits = "0";
  for (const std::string &trait : op.traits)
    traits += " | 1U << unsigned(Trait::" + trait + ")";
  const std::string fields = emitFields(model, op, os);
  const std::string format = emitFormat(op, "Op", os);
  const std::string clauses = emitClauses(model, op, os);
  const std::string regions = emitRegions(op, os);
  return formatv("{{OpCode::{0}, \"{1}\", {2}, TypeClass::{3}, {4}, {5}, {6}, {7}, {8}}", op.name,
                 op.spelling, traits, op.typeClass, ruleRow(op.result), fields, format, clauses,
                 regions);
}

} // namespace

void emitTables(const Model &model, raw_ostream &os) {
  for (const Enum &type : model.enums)
    os << "constexpr std::string_view casesOf" << type.name << "[] = {\""
       << llvm::join(type.cases, "\", \"") << "\"};\n";
  for (const FieldGroup &clause : model.clauses)
    emitFormat(clause, "Clause", os);
  std::vector<std::string> rows;
  rows.reserve(model.ops.size());
  for (const Op &op : model.ops)
    rows.push_back(opRow(model, op, os));
  emitArray("OpInfo", "opTable", rows, os);
}

} // namespace davit::gen
