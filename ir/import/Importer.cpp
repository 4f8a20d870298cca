// The structure of a file: aliases, ops, regions and blocks.
#include "ir/import/OpReader.h"

#include <llvm/Support/SaveAndRestore.h>

namespace davit::importer {

Importer::Importer(Module &module, StringRef text, StringRef fileName)
    : module(module), source(text), builder(module), types(source, module),
      constants(source, module), facts(source, builder, types), scope(source, builder, types),
      fileName(module.name(fileName)) {
  for (const std::span<const OpRule> table :
       {llvmRules(), symbolRules(), openMpRules(), recipeRules(), standardRules(), memRefRules(),
        memRefViewRules(), mpiRules()})
    for (const OpRule &rule : table)
      rules[rule.name] = rule;
  for (const OpCode code : llvmInstructions()) {
    auto &entry = *rules.try_emplace("llvm." + std::string(opInfo(code).name)).first;
    entry.second = {entry.first(), code};
  }
}

Diagnostics Importer::run(MendChooser chooseMends) {
  Cursor start(source, source.contents());
  if (source.contents().size() > limits::inputBytes)
    start.fail("the file is larger than " + Twine(limits::inputBytes) + " bytes");
  if (start.rest().starts_with("ML\xEFR"))
    start.fail("this is MLIR bytecode; convert the file with 'mlir-opt --mlir-print-op-generic "
               "--mlir-print-debuginfo'");
  llvm::SmallVector<StringRef> ops;
  std::optional<Dictionary> attributes;
  readFile(source, [&](const GenericOp &op, StringRef text) {
    ops.push_back(text);
    if (!attributes && op.name == "builtin.module")
      attributes = op.properties;
  });
  mends = chooseMends(attributes.value_or(Dictionary()));
  facts.untrustedAttributes = mends.untrustedAttributes;

  for (const StringRef op : ops)
    readTopLevelOps(op);
  if (!source.failed()) {
    resolveSymbolReferences(*this);
    resolveCriticalHints(*this);
    if (mends.finish)
      mends.finish(module);
  }
  Diagnostics diagnostics;
  if (const std::optional<Source::Error> &error = source.error()) {
    diagnostics.error(error->at ? positionOf(error->at) : Location{fileName}, error->message);
    if (origin && origin->file)
      diagnostics.note(*origin, "the op comes from here");
  }
  return diagnostics;
}

Location Importer::positionOf(const char *at) {
  const auto [line, column] = source.position(at);
  return {fileName, line, column};
}

void Importer::readTopLevelOps(StringRef text) {
  const NestingGuard guard(source, moduleDepth, text, "modules");
  GenericOp op(source);
  Cursor cursor(source, text);
  llvm::SmallVector<BlockArgument> none;
  if (cursor.peek() == '^')
    readBlockLabel(cursor, none);
  while (!cursor.atEnd()) {
    op.read(cursor);
    readOp(op);
  }
}

const Mapping *Importer::mappingOf(StringRef name) {
  std::unique_ptr<Mapping> &mapping = mappings[name];
  if (mapping)
    return mapping.get();
  auto rule = rules.find(name);
  if (rule == rules.end()) // try the name up to its second dot, as in `llvm.intr.`
    rule = rules.find(name.take_front(name.find('.', name.find('.') + 1) + 1));
  if (rule == rules.end())
    return nullptr;
  mapping = std::make_unique<Mapping>(rule->second);
  for (const OpHook &hook : mends.hooks)
    if (hook.rule == rule->first())
      mapping->hook = hook;
  return mapping.get();
}

void Importer::readOp(GenericOp &op) {
  if (source.failed())
    return;
  const Location stated = op.location.data() ? facts.location(op.location) : Location();
  if (stated.file)
    builder.setLocation(stated);
  else if (!op.location.data() || !open)
    builder.setLocation(
        positionOf(op.results.empty() ? op.name.data() - 1 : op.results[0].name.data()));

  const Mapping *mapping = mappingOf(op.name);
  if (!mapping)
    op.fail("unsupported op '" + excerpt(op.name) + "'");
  else if (opInfo(mapping->rule.code).has(Trait::TopLevel) == (open != nullptr))
    op.fail("'" + excerpt(op.name) + (open ? "' must stand" : "' cannot stand") +
            " directly in the module");
  if (!open && !(op.operands.empty() && op.successors.empty() && op.resultTypes.empty()))
    op.fail("an op in the module cannot have operands, successors or results");
  if (!source.failed())
    OpReader(*this, op, *mapping).read();
  if (source.failed() && !origin)
    origin = op.name == "builtin.module" ? Location() : stated;
}

void Importer::readRegion(StringRef text, Block entry, llvm::ArrayRef<Value> arguments) {
  const NestingGuard guard(source, depth, text, "regions");
  OpenRegion region{entry.region()};
  const bool outermost = !open;
  const llvm::SaveAndRestore opened(open, &region);
  const Block outerBlock = builder.insertionBlock();
  const Location outerLocation = builder.location();
  builder.setInsertionPointToEnd(entry);
  scope.enterRegion();

  Cursor cursor(source, text);
  llvm::SmallVector<BlockArgument> names;
  const StringRef start = cursor.rest();
  if (cursor.peek() == '^')
    region.labels[readBlockLabel(cursor, names)] = {entry, true};
  defineArguments(start, names, arguments);
  GenericOp op(source);
  while (!cursor.atEnd()) {
    if (cursor.peek() == '^') {
      readBlock(cursor);
    } else {
      op.read(cursor);
      readOp(op);
    }
  }

  checkLabels();
  scope.leaveRegion();
  if (outermost)
    scope.finish(entry.region().owner());
  builder.setInsertionPointToEnd(outerBlock);
  builder.setLocation(outerLocation);
}

void Importer::readBlock(Cursor &cursor) {
  llvm::SmallVector<BlockArgument> names;
  const StringRef name = readBlockLabel(cursor, names);
  Label &label = open->labels[name];
  if (label.defined)
    source.fail(name, "'" + excerpt(name) + "' is defined twice");
  if (source.failed())
    return;
  const auto typeOf = [&](BlockArgument argument) { return types.read(argument.type); };
  if (label.block) // an earlier branch has made it
    builder.moveToEnd(label.block);
  else
    label.block = builder.appendBlock(open->region, llvm::map_to_vector(names, typeOf));
  label.defined = true;
  builder.setInsertionPointToEnd(label.block);
  defineArguments(name, names, llvm::to_vector(label.block.arguments()));
}

void Importer::defineArguments(StringRef at, llvm::ArrayRef<BlockArgument> names,
                               llvm::ArrayRef<Value> values) {
  if (names.size() != values.size())
    source.fail(at, "the block has " + Twine(names.size()) + " arguments, but is given " +
                        Twine(values.size()));
  for (const auto [argument, value] : llvm::zip(names, values)) {
    if (types.read(argument.type) != value.type())
      source.fail(argument.name, "'" + excerpt(argument.name) + "' is given a value of type " +
                                     value.type().str());
    scope.define({argument.name, 0}, value);
  }
}

Successor Importer::successor(StringRef label, llvm::ArrayRef<Value> arguments) {
  assert(open && "only an op in a region has successors");
  Block &block = open->labels[label].block;
  if (!block)
    block = builder.appendBlock(open->region, typesOf(arguments));
  return {block, llvm::SmallVector<Value, 2>(arguments)};
}

void Importer::checkLabels() {
  StringRef missing;
  for (const auto &[name, label] : open->labels)
    if (!label.defined && (missing.empty() || name.data() < missing.data()))
      missing = name;
  if (!missing.empty())
    source.fail(missing, "'" + excerpt(missing) + "' is not defined");
}

} // namespace davit::importer
