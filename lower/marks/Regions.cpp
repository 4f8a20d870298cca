#include "lower/marks/Regions.h"

#include "ir/Limits.h"

#include <llvm/IR/Instructions.h>

namespace davit::marks {

using llvm::isa;

static void forEachOpIn(const llvm::CallBase &mark,
                        llvm::function_ref<void(const OpInfo &)> visit) {
  forEachToken(textOf(mark).value_or(""), [&](llvm::StringRef token, llvm::StringRef) {
    if (const OpInfo *op = token.starts_with("omp.") ? findOp(token) : nullptr)
      visit(*op);
  });
}

static bool isOnlyAnId(const llvm::AllocaInst &slot) {
  const auto isId = [](const llvm::Use &use) {
    const Kind kind = kindOf(*llvm::cast<llvm::Instruction>(use.getUser()));
    return (kind == Kind::Begin || kind == Kind::End) && use.getOperandNo() == 0;
  };
  return llvm::all_of(slot.users(), [&](const llvm::User *user) {
    const auto &instruction = *llvm::cast<llvm::Instruction>(user);
    const auto *store = llvm::dyn_cast<llvm::StoreInst>(user);
    return isa<llvm::LoadInst>(user) ? llvm::all_of(user->uses(), isId)
           : store ? store->getValueOperand() != &slot
                   : instruction.isLifetimeStartOrEnd() || kindOf(instruction) == Kind::Slots ||
                         (isa<llvm::BitCastInst>(user) && user->use_empty());
  });
}

/// Gives each region its pieces, in time that is linear for the whole function.
class Regions::Walk {
public:
  explicit Walk(Regions &result) : regions(result), states(result.pieces.size()) {}

  bool run(HostRegion &next) {
    region = &next;
    std::vector<PieceId> unwinding;
    if (!claimNormalPieces(unwinding))
      return false;
    if (!claimHandlers(std::move(unwinding)))
      return false;
    order();
    return true;
  }

private:
  /// What a piece that only exceptions reach may lead to. Each is better than the one before.
  enum class Outcome : uint8_t { Leaves, EndsProgram, Rejoins };
  enum class DeadEnd : uint8_t { Unknown, No, Yes };
  struct State {
    const HostRegion *owner = nullptr; ///< The first region that reached it.
    const HostRegion *seenBy = nullptr, *orderedBy = nullptr;
    Outcome outcome = Outcome::Leaves;
    DeadEnd deadEnd = DeadEnd::Unknown;
  };

  Piece &piece(PieceId id) { return regions.pieces[id]; }
  bool unwindsTo(PieceId id) {
    const llvm::BasicBlock &block = *piece(id).last->getParent();
    return piece(id).first == &block.front() && block.isEHPad();
  }
  bool isMine(PieceId id) const { return states[id].seenBy == region; }

  bool fail(const llvm::Instruction &at, const llvm::Twine &message) {
    regions.terms.error(at, message);
    if (region->begin)
      regions.terms.note(*region->begin, "the region begins here");
    return false;
  }

  /// Whether the piece ends the function or another region.
  bool leaves(PieceId id) {
    if (piece(id).endsIn(Kind::End))
      return !region->begin || id != region->endPiece;
    return region->begin && isa<llvm::ReturnInst, llvm::ResumeInst>(piece(id).last);
  }

  /// Takes the piece, and makes the region that it begins.
  bool claim(PieceId id, Outcome outcome) {
    State &state = states[id];
    state.owner = state.owner ? state.owner : region;
    state.seenBy = region;
    state.outcome = outcome;
    if (!piece(id).endsIn(Kind::Begin))
      return true;
    auto *mark = llvm::cast<llvm::CallBase>(piece(id).last);
    const std::optional<PieceId> end = regions.ids.at(idSlotOf(*mark)).end;
    if (!end) {
      regions.terms.error(*mark, "this region has no end mark");
      return false;
    }
    if (region->depth + 1 >= limits::regionDepth)
      return fail(*mark, "regions nest at most " + llvm::Twine(limits::regionDepth) + " deep");
    HostRegion &nested = regions.all.emplace_back(
        HostRegion{mark, region, id + 1, *end, region->depth + 1, region->outlined});
    forEachOpIn(*mark, [&](const OpInfo &op) {
      nested.outlined = op.has(Trait::Outlined) ? &nested : nested.outlined;
      nested.isTask |= op.code == OpCode::Task || op.code == OpCode::Taskloop;
    });
    piece(id).nested = &nested;
    return true;
  }

  bool claimNormalPieces(std::vector<PieceId> &unwinding) {
    // Each with the instruction that leads there.
    std::vector<std::pair<PieceId, llvm::Instruction *>> pending{{region->entry, region->begin}};
    while (!pending.empty()) {
      const auto [id, from] = pending.back();
      pending.pop_back();
      if (isMine(id))
        continue;
      if (states[id].owner && !isDeadEnd(id))
        return fail(*from, "control leaves the region here, not through its end mark");
      if (leaves(id))
        return fail(*piece(id).last, !piece(id).endsIn(Kind::End)
                                         ? "the function returns from inside a region"
                                         : "control gets to this end mark while its region is not "
                                           "the innermost one that has begun");
      if (!claim(id, Outcome::Rejoins))
        return false;
      for (const PieceId next : regions.successorsOf(id)) {
        if (unwindsTo(next))
          unwinding.push_back(next);
        else
          pending.emplace_back(next, piece(id).last);
      }
    }
    return true;
  }

  /// A landing pad may go on into the cleanups and handlers of the code round the region. Only what
  /// comes back to the region, or ends the program, is the region's own.
  bool claimHandlers(std::vector<PieceId> pending) {
    std::vector<PieceId> found;
    while (!pending.empty()) {
      const PieceId id = pending.back();
      pending.pop_back();
      if (isMine(id) || states[id].owner || (region->begin && leaves(id)))
        continue;
      if (leaves(id))
        return fail(*piece(id).last, "an exception leads into the region of this end mark");
      const bool rejoins = !region->begin || id == region->endPiece;
      if (!claim(id, rejoins ? Outcome::Rejoins : Outcome::Leaves))
        return false;
      found.push_back(id);
      llvm::append_range(pending, regions.successorsOf(id));
    }
    findOutcomes(found);
    return true;
  }

  void findOutcomes(llvm::ArrayRef<PieceId> handlers) {
    llvm::DenseMap<PieceId, llvm::SmallVector<PieceId, 2>> predecessors;
    std::vector<std::pair<PieceId, Outcome>> pending;
    for (const PieceId id : handlers) {
      if (isa<llvm::UnreachableInst>(piece(id).last))
        pending.emplace_back(id, Outcome::EndsProgram);
      for (const PieceId next : regions.successorsOf(id)) {
        predecessors[next].push_back(id);
        if (isMine(next) ? states[next].outcome == Outcome::Rejoins
                         : llvm::isa_and_nonnull<llvm::UnreachableInst>(piece(next).first))
          pending.emplace_back(id, isMine(next) && !isDeadEnd(next) ? Outcome::Rejoins
                                   : unwindsTo(next)                ? Outcome::Leaves
                                                                    : Outcome::EndsProgram);
      }
    }
    while (!pending.empty()) {
      const auto [id, outcome] = pending.back();
      pending.pop_back();
      if (states[id].outcome >= outcome)
        continue;
      states[id].outcome = outcome;
      // Nearly every call in a cleanup unwinds to a pad that terminates, which says nothing of it.
      if (outcome == Outcome::Rejoins || !unwindsTo(id))
        for (const PieceId earlier : predecessors.lookup(id))
          pending.emplace_back(earlier, outcome);
    }
  }

  /// Whether all ways from the piece end the program, with no loop and no mark. Compilers share
  /// such code among all parts of a function, and each region that uses it gets a copy.
  bool isDeadEnd(PieceId start) {
    llvm::SmallVector<std::pair<PieceId, bool>> pending{{start, false}};
    while (!pending.empty()) {
      const auto [id, isBack] = pending.pop_back_val();
      if (!isBack && states[id].deadEnd != DeadEnd::Unknown)
        continue;
      states[id].deadEnd = DeadEnd::No;
      if (piece(id).endsIn(Kind::Begin) || piece(id).endsIn(Kind::End) || !piece(id).first)
        continue;
      auto next = regions.successorsOf(id);
      llvm::erase_if(next, [&](PieceId each) { return unwindsTo(each); });
      if (!isBack) {
        pending.emplace_back(id, true);
        for (const PieceId each : next)
          pending.emplace_back(each, false);
      } else if (next.empty() ? isa<llvm::UnreachableInst>(piece(id).last)
                              : llvm::all_of(next, [&](PieceId each) {
                                  return states[each].deadEnd == DeadEnd::Yes;
                                })) {
        states[id].deadEnd = DeadEnd::Yes;
      }
    }
    return states[start].deadEnd == DeadEnd::Yes;
  }

  void order() {
    llvm::SmallVector<std::pair<PieceId, bool>> pending{{region->entry, false}};
    while (!pending.empty()) {
      const auto [id, isBack] = pending.pop_back_val();
      if (isBack) {
        region->pieces.push_back(id);
      } else if (isMine(id) && states[id].outcome != Outcome::Leaves &&
                 std::exchange(states[id].orderedBy, region) != region) {
        pending.emplace_back(id, true);
        for (const PieceId next : regions.successorsOf(id))
          pending.emplace_back(next, false);
      }
    }
    std::ranges::reverse(region->pieces);
  }

  Regions &regions;
  std::vector<State> states;
  HostRegion *region = nullptr;
};

Regions::Regions(llvm::Function &function, Terms &common) : terms(common) {
  const size_t errors = terms.diagnostics.errorCount();
  cut(function);
  if (terms.diagnostics.errorCount() != errors)
    return;
  Walk walk(*this);
  HostRegion &body = all.emplace_back();
  body.outlined = &body;
  // A region that begins in a piece which has been dropped gets no pieces.
  for (std::vector<HostRegion *> pending{&body}; !pending.empty();) {
    HostRegion &region = *pending.back();
    pending.pop_back();
    if (!walk.run(region))
      return;
    for (const PieceId id : llvm::reverse(region.pieces))
      if (pieces[id].nested)
        pending.push_back(pieces[id].nested);
  }
}

bool Regions::servesOnlyIds(const llvm::Instruction &instruction) const {
  const llvm::Value *address = llvm::getLoadStorePointerOperand(&instruction);
  return isId(address ? address : &instruction);
}

void Regions::cut(llvm::Function &function) {
  unsigned number = 0;
  for (llvm::BasicBlock &block : function) {
    firstPieces[&block] = pieces.size();
    Piece open{&block.front(), nullptr, number + 1};
    for (llvm::Instruction &instruction : block) {
      ++number;
      const Kind kind = kindOf(instruction);
      const bool isBoundary = kind == Kind::Begin || kind == Kind::End;
      if (isBoundary)
        pair(llvm::cast<llvm::CallBase>(instruction), kind, pieces.size());
      if (kind == Kind::Mark)
        forEachOpIn(llvm::cast<llvm::CallBase>(instruction),
                    [&](const OpInfo &op) { hasScan |= op.code == OpCode::Scan; });
      if (!isBoundary && !instruction.isTerminator())
        continue;
      open.last = &instruction;
      pieces.push_back(std::exchange(open, {instruction.getNextNode(), nullptr, number + 1}));
      if (isBoundary && instruction.isTerminator())
        pieces.push_back({nullptr, &instruction, number});
    }
  }
}

void Regions::pair(llvm::CallBase &mark, Kind kind, PieceId piece) {
  llvm::AllocaInst *slot = idSlotOf(mark);
  if (!slot)
    return terms.error(mark, "the id of this mark is not loaded from a stack slot; marks must be "
                             "lowered before any optimization");
  std::optional<PieceId> &known = kind == Kind::Begin ? ids[slot].begin : ids[slot].end;
  if (known) {
    terms.error(mark, llvm::Twine("a region has one ") + (kind == Kind::Begin ? "begin" : "end") +
                          " mark, but two have this id");
    terms.note(*pieces[*known].last, "the other is here");
  }
  if (!std::exchange(known, piece) && kind == Kind::Begin && !isOnlyAnId(*slot))
    terms.error(mark, "the slot of this mark's id must serve nothing else");
}

llvm::SmallVector<PieceId, 2> Regions::successorsOf(PieceId id) const {
  const Piece &piece = pieces[id];
  if (piece.nested)
    return {piece.nested->endPiece + 1};
  if (piece.endsIn(Kind::End))
    return {};
  llvm::SmallVector<PieceId, 2> next;
  for (const llvm::BasicBlock *block : llvm::successors(piece.last)) {
    next.push_back(firstPieceOf(block));
    if (kindOf(*piece.last) != Kind::None) // a mark never unwinds
      break;
  }
  return next;
}

} // namespace davit::marks
