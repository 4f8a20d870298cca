#include "lower/marks/directives/Spelling.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/IRBuilder.h>

namespace davit::marks {
namespace {

constexpr std::pair<Leaf, llvm::StringLiteral> ops[] = {
    {Leaf::Target, "omp.target"},
    {Leaf::Teams, "omp.teams"},
    {Leaf::Parallel, "omp.parallel"},
    {Leaf::Single, "omp.single"},
    {Leaf::Critical, "omp.critical"},
    {Leaf::Ordered, "omp.ordered"},
    {Leaf::Task, "omp.task"},
    {Leaf::TargetData, "omp.target_data"},
    {Leaf::Distribute, "omp.distribute"},
    {Leaf::Loop, "omp.wsloop"},
    {Leaf::EnterData, "omp.target_enter_data"},
    {Leaf::ExitData, "omp.target_exit_data"},
    {Leaf::Update, "omp.target_update"},
    {Leaf::Barrier, "omp.barrier"},
    {Leaf::Taskwait, "omp.taskwait"},
};

bool isZero(const llvm::Value *number) {
  auto *constant = llvm::dyn_cast<llvm::ConstantInt>(number);
  return constant && constant->isZero();
}

class Speller {
public:
  Speller(const Construct &construct, llvm::IRBuilderBase &ir) : construct(construct), ir(ir) {}

  Directive run(Leaf leaves) {
    for (auto [leaf, mnemonic] : ops)
      if (construct.has(leaf & leaves))
        spellOp(leaf, mnemonic);
    return std::move(text);
  }

private:
  void spellOp(Leaf leaf, llvm::StringRef mnemonic) {
    auto clauses = llvm::make_filter_range(construct.clauses, [leaf](const Clause &clause) {
      return (clause.leaves & leaf) != Leaf::None;
    });
    std::string maps;
    for (const Clause &clause : clauses)
      if (clause.kind == ClauseKind::Map || clause.kind == ClauseKind::MapPointee)
        maps += spellMap(clause);
    if (leaf == Leaf::Target)
      maps += spellResultMaps();
    text << mnemonic << maps;
    for (const Clause &clause : clauses)
      spellClause(clause);
    // An op takes all its reductions in one clause.
    bool reduces = false;
    for (const Clause &clause : clauses)
      if (clause.kind == ClauseKind::Reduction)
        spellItem(std::exchange(reduces, true) ? ", " : " reduction(", clause);
    text << (reduces ? ") " : " ");
  }

  /// Defines the map, and returns the clause that uses it.
  std::string spellMap(const Clause &clause) {
    bool hasPointee = clause.kind == ClauseKind::MapPointee;
    std::string bounds = hasPointee ? spellBounds(llvm::ArrayRef(clause.numbers).drop_front()) : "";
    std::string name = newName();
    text << name << " = omp.map.info " << clause.address << " : " << clause.type;
    if (!clause.word.empty())
      text << " type(" << clause.word << ")";
    if (hasPointee) {
      uint64_t field = llvm::cast<llvm::ConstantInt>(clause.numbers.front())->getZExtValue();
      text << " descriptor([" << llvm::Twine(field) << "] : " << clause.element << ")" << bounds;
      // The record may be a slot that ends before its data is unmapped, so only the data stays.
      if (!construct.has(Leaf::Target))
        text << " partial";
    }
    text << " ";
    mapped.insert(clause.address);
    return " map(" + name + ")";
  }

  /// Each dimension is its first element, its count and, optionally, its stride in bytes.
  std::string spellBounds(llvm::ArrayRef<llvm::Value *> numbers) {
    llvm::SmallVector<std::string> names;
    auto wide = [&](llvm::Value *number) { return ir.CreateSExtOrTrunc(number, ir.getInt64Ty()); };
    while (!numbers.empty()) {
      llvm::Value *first = wide(numbers.consume_front()), *count = wide(numbers.consume_front());
      llvm::Value *last = ir.CreateSub(ir.CreateAdd(first, count), ir.getInt64(1));
      text << names.emplace_back(newName()) << " = omp.map.bounds " << first << " to " << last;
      if (!numbers.empty())
        text << " stride(" << wide(numbers.consume_front()) << " bytes)";
      text << " ";
    }
    return " bounds(" + llvm::join(names, ", ") + ")";
  }

  /// A combined construct maps the variables in which its inner leaves leave results.
  std::string spellResultMaps() {
    std::string maps;
    for (const Clause &clause : construct.clauses)
      if (llvm::is_contained({ClauseKind::Lastprivate, ClauseKind::Reduction, ClauseKind::Linear},
                             clause.kind) &&
          !mapped.contains(clause.address))
        maps += spellMap({ClauseKind::Map, "", "to, from", {}, clause.address, clause.type});
    return maps;
  }

  void spellClause(const Clause &clause) {
    llvm::Value *number = clause.numbers.empty() ? nullptr : clause.numbers.front();
    switch (clause.kind) {
    case ClauseKind::Firstprivate:
      return spellWithRecipe("private", clause);
    case ClauseKind::Lastprivate:
      return spellWithRecipe("lastprivate", clause);
    case ClauseKind::Copyin:
      return spellWithRecipe("copyin", clause);
    case ClauseKind::Copyprivate:
      return spellWithRecipe("copyprivate", clause);
    case ClauseKind::Linear:
      text << " linear(" << clause.type << " " << clause.address << ": "
           << (number ? number : ir.getInt64(1)) << ")";
      return;
    case ClauseKind::Depend:
      text << " depend(" << clause.word << ": " << clause.address << ")";
      return;
    case ClauseKind::Schedule:
      text << " schedule(" << clause.word;
      if (number && !isZero(number))
        text << ", " << number;
      text << ")";
      return;
    case ClauseKind::Ordered:
    case ClauseKind::Nowait:
      text << " " << clause.word;
      return;
    case ClauseKind::NumTeams:
    case ClauseKind::ThreadLimit:
      if (isZero(number))
        return;
      [[fallthrough]];
    case ClauseKind::If:
    case ClauseKind::NumThreads:
    case ClauseKind::Device:
      text << " " << clause.word << "(" << number << ")";
      return;
    case ClauseKind::Map:
    case ClauseKind::MapPointee:
    case ClauseKind::Reduction: // `spellOp` has these
    case ClauseKind::Private:
    case ClauseKind::Index:
    case ClauseKind::LowerBound:
    case ClauseKind::UpperBound: // these change the region's code
    case ClauseKind::Shared:     // the default
      return;
    }
  }

  void spellWithRecipe(llvm::StringRef name, const Clause &clause) {
    spellItem(" " + name + "(", clause);
    text << ")";
  }

  void spellItem(const llvm::Twine &before, const Clause &clause) {
    text << before << "@\"" << clause.word << "." << clause.type << "\" " << clause.address;
  }

  std::string newName() { return "%v" + std::to_string(defined++); }

  const Construct &construct;
  llvm::IRBuilderBase &ir;
  Directive text;
  llvm::SmallPtrSet<llvm::Value *, 8> mapped;
  unsigned defined = 0;
};

} // namespace

Directive spell(const Construct &construct, Leaf leaves, llvm::IRBuilderBase &ir) {
  return Speller(construct, ir).run(leaves);
}

} // namespace davit::marks
