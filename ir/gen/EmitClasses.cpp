// Writes the typed C++ interface of the ops: enums, operand structs, views and builder methods.

#include "ir/gen/Model.h"

namespace davit::gen {
namespace {

std::string caseName(const std::string &spelling) {
  return spelling.empty() ? "None" : llvm::convertToCamelFromSnakeCase(spelling, true);
}

void emitEnum(const Enum &type, raw_ostream &os) {
  os << "enum class " << type.name << " : uint32_t {" << (type.isBits ? " None = 0," : "");
  for (auto [index, spelling] : llvm::enumerate(type.cases))
    os << formatv(" {0} = {1},", caseName(spelling), type.isBits ? 1U << index : index);
  os << " };\n";
  if (type.isBits)
    os << "template <> inline constexpr bool isBitEnum<" << type.name << "> = true;\n";
}

template <typename Item, typename Name>
void emitCodes(const char *type, const std::vector<Item> &items, Name name, raw_ostream &os) {
  os << "enum class " << type << " : uint16_t {\n";
  for (const Item &item : items)
    os << "  " << std::invoke(name, item) << ",\n";
  os << "};\n";
}

void emitMembers(const FieldGroup &group, raw_ostream &os) {
  for (const Field &field : group.fields)
    os << "  " << field.cppType << " " << field.name << "{};\n";
}

// `first` is the C++ expression that is added to the number of each field.
void emitAccessors(const std::vector<Field> &fields, const char *op, const char *first,
                   raw_ostream &os) {
  for (auto [index, field] : llvm::enumerate(fields)) {
    const std::string number = first + std::to_string(index);
    if (field.isList())
      os << formatv("  List<{0}> {1}() const {{ return {2}list<{0}>({3}); }\n", field.elementType,
                    field.name, op, number);
    else
      os << formatv("  {0} {1}() const {{ return {2}get<{0}>({3}); }\n", field.cppType, field.name,
                    op, number);
    if (field.binds.exists() && field.isList())
      os << formatv("  List<Value> {0}Arguments() const {{ return {1}boundArguments({2}); }\n",
                    field.name, op, number);
  }
}

void emitClause(const FieldGroup &clause, raw_ostream &os) {
  os << "/// " << clause.summary << "\nstruct " << clause.name << "ClauseOps {\n";
  emitMembers(clause, os);
  os << formatv("};\nclass {0}Clause : public ClauseView {{\npublic:\n"
                "  static constexpr ClauseCode clauseCode = ClauseCode::{0};\n"
                "  explicit {0}Clause(Op owner) : ClauseView(owner, clauseCode) {{}\n",
                clause.name);
  emitAccessors(clause.fields, "op.", "first + ", os);
  os << "};\n\n";
}

void emitOp(const Model &model, const Op &op, raw_ostream &os) {
  os << "/// " << op.summary << "\nstruct " << op.name << "Operands";
  for (auto [index, clause] : llvm::enumerate(op.clauses))
    os << (index ? ", " : " : ") << model.clauses[clause].name << "ClauseOps";
  os << " {\n";
  emitMembers(op, os);
  os << formatv("  OpState state() const;\n};\nclass {0}Op : public Op {{\npublic:\n"
                "  static constexpr OpCode opCode = OpCode::{0};\n"
                "  {0}Operands operands() const;\n",
                op.name);
  emitAccessors(model.allFields(op), "", "", os);
  for (auto [index, region] : llvm::enumerate(op.regions))
    os << formatv("  Region {0}() const {{ return region({1}); }\n", region.name, index);
  os << "};\n\n";
}

std::string returnType(const Op &op) { return op.result.exists() ? "Value" : op.name + "Op"; }

std::string structSignature(const Op &op, bool withDefaults) {
  std::string text = formatv("create{0}(const {0}Operands &operands", op.name);
  if (withDefaults && op.regions.empty() && op.fields.empty())
    text += " = {}";
  for (const Region &region : op.regions)
    text += ", BodyBuilder " + region.name + (withDefaults ? " = {}" : "");
  return text + ")";
}

// Ops without regions can also be built from their own fields, in order.
bool hasShortForm(const Op &op) { return op.regions.empty() && !op.fields.empty(); }

std::string shortSignature(const Op &op, bool withDefaults) {
  std::vector<std::string> parameters;
  bool mayOmit = withDefaults;
  for (const Field &field : llvm::reverse(op.fields)) {
    mayOmit &= !field.required;
    const std::string type = field.isList() ? "llvm::ArrayRef<" + field.elementType + "> "
                             : field.storage == "Successor" ? "const " + field.cppType + " &"
                                                            : field.cppType + " ";
    parameters.push_back(type + field.name + (mayOmit ? " = {}" : ""));
  }
  return "create" + op.name + "(" + llvm::join(llvm::reverse(parameters), ", ") + ")";
}

void emitStateBody(const Op &op, const std::vector<Field> &fields, raw_ostream &os) {
  os << "  OpState built(OpCode::" << op.name << ");\n";
  for (auto [index, field] : llvm::enumerate(fields))
    os << formatv("  built.{0}({1}, {2});\n", field.isList() ? "addAll" : "add", index, field.name);
}

void emitOpDefinitions(const Model &model, const Op &op, raw_ostream &os) {
  const std::vector<Field> fields = model.allFields(op);
  os << "OpState " << op.name << "Operands::state() const {\n";
  emitStateBody(op, fields, os);
  os << "  return built;\n}\n";

  os << formatv("{0}Operands {0}Op::operands() const {{\n  {0}Operands read;\n", op.name);
  for (const Field &field : fields)
    os << formatv(field.isList() ? "  llvm::append_range(read.{0}, {0}());\n"
                                 : "  read.{0} = {0}();\n",
                  field.name);
  os << "  return read;\n}\n";

  const std::string finish = op.result.exists() ? ".result()" : ".as<" + op.name + "Op>()";
  os << returnType(op) << " Builder::" << structSignature(op, false)
     << " {\n  return create(operands.state(), {";
  llvm::interleaveComma(op.regions, os, [&](const Region &region) { os << region.name; });
  os << "})" << finish << ";\n}\n";
  if (hasShortForm(op)) {
    os << returnType(op) << " Builder::" << shortSignature(op, false) << " {\n";
    emitStateBody(op, op.fields, os);
    os << "  return create(built, {})" << finish << ";\n}\n";
  }
}

} // namespace

void emitEnums(const Model &model, raw_ostream &os) {
  for (const Enum &type : model.enums)
    emitEnum(type, os);
  emitCodes("OpCode", model.ops, &Op::name, os);
  emitCodes("ClauseCode", model.clauses, &FieldGroup::name, os);
  emitCodes("Trait", model.traits, std::identity(), os);
}

void emitDeclarations(const Model &model, raw_ostream &os) {
  for (const FieldGroup &clause : model.clauses)
    emitClause(clause, os);
  for (const Op &op : model.ops)
    emitOp(model, op, os);
}

void emitBuilderMethods(const Model &model, raw_ostream &os) {
  for (const Op &op : model.ops) {
    os << "/// " << op.summary << "\n"
       << returnType(op) << " " << structSignature(op, true) << ";\n";
    if (hasShortForm(op))
      os << returnType(op) << " " << shortSignature(op, true) << ";\n";
  }
}

void emitDefinitions(const Model &model, raw_ostream &os) {
  for (const Op &op : model.ops)
    emitOpDefinitions(model, op, os);
}

void emitOpList(const Model &model, raw_ostream &os) {
  for (const Op &op : model.ops)
    os << (llvm::is_contained(op.traits, "TopLevel") ? "DAVIT_TOP_LEVEL_OP(" : "DAVIT_OP(")
       << op.name << ")\n";
  os << "#undef DAVIT_OP\n#undef DAVIT_TOP_LEVEL_OP\n";
}

} // namespace davit::gen
