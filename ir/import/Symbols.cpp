// The module and what stands directly in it: functions, globals, comdats and constructors.
#include "ir/import/Readers.h"

namespace davit::importer {
namespace {

void readModule(OpReader &op) {
  if (const Attr triple = op.take("llvm.target_triple"))
    op.module.setAttribute("triple", triple.string());
  if (const Attr layout = op.take("llvm.data_layout"))
    op.module.setAttribute("data_layout", layout.string());
  for (const StringRef spec : {"dlti.dl_spec", "dlti.map"})
    if (const Attr map = op.take(spec); map.spelling().contains("\"MPI:Implementation\""))
      op.module.setAttribute("MPI:Implementation",
                             map.fields().take("MPI:Implementation").string());
  if (const Attr device = op.take("omp.is_target_device"); device.flag())
    device.fail("this is the MLIR for a device; Davit derives device code from the host's");
  if (const auto bits = decodeBits(opInfo(OpCode::Requires).fields[0], op.take("omp.requires")))
    op.builder.createRequires(Requirement(bits));
  op.syntax.properties.ignore({"sym_name", "sym_visibility", "llvm.ident", "llvm.commandline",
                               "omp.version", "omp.is_gpu", "omp.target_triples", "omp.flags"});
  op.importer.readTopLevelOps(op.syntax.regions[0]);
}

void takeDeclareTarget(OpReader &op) {
  const Attr attribute = op.take("omp.declare_target");
  if (!attribute)
    return;
  Dictionary fields = attribute.fields();
  const auto has = [&](StringRef name, StringRef word) {
    return llvm::is_contained(fields.take(name).keywords(), word);
  };
  op.set("declareTarget",
         has("capture_clause", "link") ? DeclareTargetKind::Link : DeclareTargetKind::Enter);
  if (has("device_type", "host"))
    op.set("deviceType", DeviceType::Host);
  else if (has("device_type", "nohost"))
    op.set("deviceType", DeviceType::Nohost);
  if (const Attr automap = fields.take("automap"); automap.flag())
    automap.fail("'automap' is not supported");
  fields.rejectRest("field", "omp.declare_target");
}

/// What functions and globals have in common.
void takeSymbolProperties(OpReader &op, StringRef name) {
  op.set("name", op.module.symbol(name));
  if (const Attr comdat = op.take("comdat")) {
    op.set("comdat", ComdatKind::Any);
    if (const std::string key = comdat.symbol(); key != name)
      op.set("comdatKey", op.module.name(key));
  }
  takeDeclareTarget(op);
  op.syntax.properties.ignore({"sym_visibility", "dbg_exprs", "function_entry_count"});
  op.takeProperties();
}

void readFunction(OpReader &op) {
  const std::string name = op.require("sym_name").string();
  op.set("type", op.types.readFunction(op.require("function_type").spelling()));
  op.set("callingConvention", callingConvention(op.take("CConv")));
  takeSymbolProperties(op, name);
  op.set("attributes", op.facts.functionAttributes(op.syntax.properties));
  // Calls of an intrinsic become `intrinsic` ops, which need no declaration.
  if (StringRef(name).starts_with("llvm.") && op.isEmpty(op.syntax.regions[0]))
    return;
  op.readRegion(op.syntax.regions[0], op.create(), 0);
}

void readGlobal(OpReader &op) {
  const Type type = op.types.read(op.require("global_type"));
  const StringRef body = op.syntax.regions[0];
  const llvm::SmallVector<StringRef> linkage = op.syntax.properties.peek("linkage").keywords();
  Constant value;
  if (const Attr spelled = op.take("value"))
    value = op.importer.constants.read(spelled, type);
  else if (!op.isEmpty(body))
    value = foldInitializer(op.importer, body);
  else if (!linkage.empty() && linkage[0] != "external" && linkage[0] != "extern_weak")
    value = op.module.zero(type);
  op.set("type", type);
  op.set("value", value);
  takeSymbolProperties(op, op.require("sym_name").string());
  const Op global = op.create();
  if (!value || op.take("value"))
    op.readRegion(body, global, 0);
}

void readComdat(OpReader &op) {
  op.take("sym_name");
  op.importer.readTopLevelOps(op.syntax.regions[0]);
}

void readComdatSelector(OpReader &op) {
  // MLIR numbers its five kinds in Davit's order, but has no `None` before them.
  const auto kind = ComdatKind(op.require("comdat").natural(4) + 1);
  const Name key = op.module.name(op.require("sym_name").string());
  if (kind != ComdatKind::Any)
    op.importer.references.comdatKinds[key.word()] = kind;
}

void readStartUps(OpReader &op) {
  const bool isDestructor = op.syntax.name.ends_with("dtors");
  const llvm::SmallVector<Attr, 4> functions =
      op.require(isDestructor ? "dtors" : "ctors").elements();
  const llvm::SmallVector<int64_t> priorities = op.require("priorities").integers();
  if (functions.size() != priorities.size())
    op.fail("expected one priority for each function");
  for (const Attr data : op.take("data").elements())
    if (data.spelling() != "#llvm.zero")
      data.failUnsupported();
  for (const auto [function, priority] : llvm::zip(functions, priorities))
    op.importer.references.startUps.push_back({function, priority, isDestructor});
}

// The flags describe debug information and code models, which are the caller's to choose.
void readModuleFlags(OpReader &op) { op.take("flags"); }

constexpr OpRule rules[] = {
    {"builtin.module", OpCode::Requires, "", readModule, /*regions=*/1},
    {"llvm.func", OpCode::Func, "", readFunction, /*regions=*/1},
    {"llvm.mlir.global", OpCode::Global, "", readGlobal, /*regions=*/1},
    {"llvm.comdat", OpCode::Requires, "", readComdat, /*regions=*/1},
    {"llvm.comdat_selector", OpCode::Requires, "", readComdatSelector},
    {"llvm.mlir.global_ctors", OpCode::Requires, "", readStartUps},
    {"llvm.mlir.global_dtors", OpCode::Requires, "", readStartUps},
    {"llvm.module_flags", OpCode::Requires, "", readModuleFlags},
};

void resolveComdat(Importer &importer, Op op) {
  const ComdatClause clause(op);
  const Name key =
      clause.comdatKey() ? clause.comdatKey() : importer.module.name(op.symbol().str());
  const ComdatKind kind = importer.references.comdatKinds.lookup(key.word());
  if (!clause || kind == ComdatKind::None)
    return;
  OpState state(op);
  state.add(*op.info().findField("comdat"), kind);
  importer.builder.update(op, state);
}

void resolveStartUp(Importer &importer, const CrossReferences::StartUp &startUp) {
  const auto function = importer.module.lookup(startUp.function.symbol()).as<FuncOp>();
  if (!function || (startUp.isDestructor ? function.destructor() : function.constructor()))
    return startUp.function.fail("expected a function that is not listed yet");
  FuncOperands fields = function.operands();
  (startUp.isDestructor ? fields.destructor : fields.constructor) = true;
  (startUp.isDestructor ? fields.destructorPriority : fields.constructorPriority) =
      startUp.priority;
  importer.builder.update(function, fields.state());
}

} // namespace

std::span<const OpRule> symbolRules() { return rules; }

void resolveSymbolReferences(Importer &importer) {
  if (!importer.references.comdatKinds.empty())
    for (const Op op : importer.module.ops())
      resolveComdat(importer, op);
  for (const CrossReferences::StartUp &startUp : importer.references.startUps)
    resolveStartUp(importer, startUp);
  for (const auto &[name, type] : importer.references.libraryFunctions) {
    FuncOperands declaration;
    declaration.name = importer.module.symbol(name);
    declaration.type = type;
    if (!importer.module.lookup(declaration.name))
      importer.builder.create(declaration.state());
  }
}

Value Importer::callLibrary(StringRef name, Type result, llvm::ArrayRef<Value> arguments) {
  CallOperands call;
  call.callee = builder.address(name);
  call.arguments.assign(arguments.begin(), arguments.end());
  call.signature = module.functionType(result, typesOf(arguments));
  references.libraryFunctions.insert({name, call.signature});
  return builder.create(call.state()).result();
}

} // namespace davit::importer
