#include "ir/text/LocalNames.h"

#include "ir/Limits.h"
#include "ir/Storage.h"
#include "ir/text/TermPrinter.h"

namespace davit::text {

LocalNames::LocalNames(Op topLevel)
    : values(detail::valueIdLimit(topLevel)), blocks(detail::blockIdLimit(topLevel)) {
  const detail::Unit *unit = topLevel.tables();
  for (auto [id, name] : unit->valueNames) {
    if (isNumbering(name.str()) || !Value(unit, id).block())
      continue;
    values[id].name = name;
    ++holders[name.str()];
  }
  for (auto [id, name] : unit->blockNames) {
    if (isNumbering(name.str()))
      continue;
    blocks[id].name = name;
    holders.try_emplace(name.str());
  }
  const auto useValue = [&](Value value) { values[value.id()].used = true; };
  const auto useBlock = [&](Block block) { blocks[block.id()].used = true; };
  topLevel.walk([&](Op op) {
    op.forEachOperand(useValue);
    op.forEachSuccessor(useBlock);
  });
  visitOp(topLevel);
  for (Spelling &value : values)
    if (value.ambiguous)
      value.number = freeSuffix(value.name);
}

uint32_t LocalNames::freeSuffix(Name name) {
  while (holders.contains((name.str() + "." + llvm::Twine(nextSuffix)).str()))
    ++nextSuffix;
  return nextSuffix++;
}

void LocalNames::introduce(Value value) {
  if (!values[value.id()].name)
    values[value.id()].number = nextValue++;
}

void LocalNames::bind(Value value, Region region) {
  Spelling &spelling = values[value.id()];
  if (!spelling.name)
    return;
  Scoped &current = visible[spelling.name.word()];
  if (current.region == region)
    spelling.ambiguous = true;
  else
    hidden.emplace_back(spelling.name, std::exchange(current, {value, region}));
}

// Binds names when the parser would: a result only after its op's regions.
void LocalNames::visitOp(Op op) {
  op.forEachOperand([&](Value value) {
    Spelling &spelling = values[value.id()];
    if (spelling.name && visible.lookup(spelling.name.word()).value != value)
      spelling.ambiguous |= holders.lookup(spelling.name.str()) > 1;
  });
  if (op.result() && isWritten(op.result()))
    introduce(op.result());
  ++depth;
  for (unsigned i = 0; i < op.regionCount() && depth <= limits::regionDepth; ++i)
    visitRegion(op.region(i));
  --depth;
  if (op.result())
    bind(op.result(), op.block().region());
}

void LocalNames::visitRegion(Region region) {
  const size_t outer = hidden.size();
  llvm::SmallDenseSet<detail::Word, 4> labels;
  for (const Block block : region.blocks()) {
    Spelling &label = blocks[block.id()];
    label.ambiguous = label.name && !labels.insert(label.name.word()).second;
    if (label.ambiguous)
      label.number = freeSuffix(label.name);
    else if (!label.name && (label.used || block != region.entry()))
      label.number = nextBlock++;
    for (const Value argument : block.arguments()) {
      introduce(argument);
      bind(argument, region);
    }
    for (const Op op : block.ops())
      visitOp(op);
  }
  for (; hidden.size() > outer; hidden.pop_back())
    visible[hidden.back().first.word()] = hidden.back().second;
}

void LocalNames::print(std::string &out, char sigil, const Spelling &spelling) {
  if (!spelling.name)
    (out += sigil) += std::to_string(spelling.number);
  else if (spelling.ambiguous)
    printName(out, sigil, (spelling.name.str() + "." + llvm::Twine(spelling.number)).str());
  else
    printName(out, sigil, spelling.name.str());
}

void LocalNames::print(std::string &out, Value value) const {
  if (value.block())
    print(out, '%', values[value.id()]);
  else
    out += "<absent>";
}

void LocalNames::print(std::string &out, Block block) const {
  if (block)
    print(out, '^', blocks[block.id()]);
  else
    out += "<absent>";
}

} // namespace davit::text
