// Writes the manual's reference page of ops and clauses.

#include "ir/gen/Model.h"

namespace davit::gen {
namespace {

std::string fieldSyntax(const Field &field) {
  if (field.storage == "Flag" || field.storage == "Enum" || field.storage == "Bits")
    return field.detail;
  if (field.storage == "Signature")
    return "(parameters)< -> result>";
  if (field.storage == "Operand")
    return "%" + field.name;
  return field.storage == "Symbol" ? "@" + field.name : field.name;
}

std::string syntax(const FieldGroup &group) {
  std::string text;
  for (const Token &token : group.tokens) {
    text += token.spaceBefore ? " " : "";
    if (token.kind == "Field")
      text += fieldSyntax(group.fields[token.field]);
    else if (token.kind == "Argument")
      text += "%arg";
    else if (token.kind == "TypedArgument")
      text += "%arg : type";
    else if (token.kind == "EndRows")
      text += ", ...";
    else if (token.kind != "BeginRows")
      text += token.text;
  }
  return text;
}

std::string fieldNames(const FieldGroup &group) {
  std::string text;
  for (const Field &field : group.fields)
    text += (text.empty() ? "" : ", ") + field.name + (field.isList() ? "[]" : "");
  return text;
}

void emitOp(const Model &model, const Op &op, raw_ostream &os) {
  os << "| `" << (op.result.exists() ? "%r = " : "") << op.spelling
     << (op.tokens.empty() ? "" : " ") << syntax(op);
  for (const Region &region : op.regions)
    os << (region.name == "body" ? "" : " " + region.name) << " {}";
  os << "` | " << fieldNames(op) << " | " << op.summary << " | ";
  llvm::interleaveComma(op.clauses, os,
                        [&](size_t clause) { os << model.clauses[clause].spelling; });
  os << " |\n";
}

} // namespace

void emitReference(const Model &model, raw_ostream &os) {
  os << "# Op reference\n\n"
        "Generated from the definitions in `ir/ops/`; `ninja -C build davit-reference` rewrites "
        "it.\nIn the syntax, `<...>` is optional. The fields have the same names in the operand "
        "structs, the\naccessors and the C API; `[]` marks a list.\n\n"
        "## Ops\n\n| Op | Fields | Meaning | Clauses |\n| --- | --- | --- | --- |\n";
  for (const Op &op : model.ops)
    emitOp(model, op, os);
  os << "\n## Clauses\n\n| Clause | Struct | Fields | Meaning |\n| --- | --- | --- | --- |\n";
  for (const FieldGroup &clause : model.clauses)
    os << "| `" << clause.spelling << syntax(clause) << "` | `" << clause.name << "ClauseOps` | "
       << fieldNames(clause) << " | " << clause.summary << " |\n";
  os << "\n## Enums\n\n| Enum | Cases |\n| --- | --- |\n";
  for (const Enum &type : model.enums) {
    os << "| `" << type.name << "` | " << (type.isBits ? "any of " : "");
    llvm::interleaveComma(llvm::drop_begin(type.cases, type.cases.front().empty() ? 1 : 0), os);
    os << " |\n";
  }
}

} // namespace davit::gen
