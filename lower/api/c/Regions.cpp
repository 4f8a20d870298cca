// Regions and blocks. C has no closures, so a region is opened and closed by calls.

#include "ir/TypeRules.h"
#include "lower/api/c/Session.h"

#include <llvm/ADT/StringExtras.h>

using namespace davit;
using llvm::StringRef;

namespace {

Op built(c::Session *session, DavitOpRef handle) {
  const c::Draft *draft = c::canBuild(session) ? session->get(handle) : nullptr;
  if (draft && draft->fields)
    session->fail("this '" + StringRef(opInfo(draft->fields->code()).name) +
                  "' has not been built yet");
  return draft ? draft->op : Op();
}

/// The first region of that name that is still empty.
std::optional<unsigned> findRegion(c::Session &session, Op op, StringRef name) {
  llvm::SmallVector<StringRef> names;
  for (unsigned index = 0; index < op.regionCount(); ++index) {
    if (!op.region(index).empty())
      continue;
    names.push_back(op.has(Trait::ManyRegions) ? "body" : op.info().regions[index].name);
    if (names.back() == name)
      return index;
  }
  session.fail("this '" + op.mnemonic() + "' has no region '" + name + "' left to open" +
               (names.empty() ? "" : "; it has " + llvm::join(names, ", ")));
  return std::nullopt;
}

DavitValueRef pick(c::Session &session, List<Value> arguments, size_t index,
                   const llvm::Twine &owner) {
  if (index >= arguments.size())
    session.fail("there is no argument " + llvm::Twine(index) + ": " + owner + " " +
                 llvm::Twine(arguments.size()));
  return session.wrap(arguments.lookup(index));
}

} // namespace

DavitBlockRef davitBeginRegion(DavitModuleRef module, DavitOpRef op, const char *name) {
  if (!c::canBuild(module))
    return nullptr;
  // Push before any check, so that the caller's davitEndRegion has an entry to pop after a failure.
  Builder &b = module->builder;
  module->openRegions.push_back({b.insertionBlock(), b.location()});
  const Op owner = built(module, op);
  if (!owner || !module->has(name, "the region's name"))
    return nullptr;
  const std::optional<unsigned> index = findRegion(*module, owner, name);
  if (!index)
    return nullptr;
  b.setInsertionPointToEnd(b.appendBlock(owner.region(*index), regionArgumentTypes(owner, *index)));
  return module->wrap(b.insertionBlock());
}

void davitEndRegion(DavitModuleRef module) {
  if (!c::canBuild(module))
    return;
  if (module->openRegions.empty())
    return module->fail("no region is open");
  const auto [outer, location] = module->openRegions.back();
  module->openRegions.pop_back();

  Builder &b = module->builder;
  const Block last = b.insertionBlock();
  if (last.region() != outer.region() && !(last.back() && last.back().has(Trait::Terminator)))
    b.create(OpState(last.region().owner().is<FuncOp>() ? OpCode::Return : OpCode::Yield));
  b.setInsertionPointToEnd(outer);
  b.setLocation(location);
}

DavitBlockRef davitCreateBlock(DavitModuleRef module, const DavitTypeRef *arguments, size_t count) {
  if (!c::canBuild(module) || !module->hasArray(arguments, count, "the array of types"))
    return nullptr;
  if (!module->builder.insertionBlock()) {
    module->fail("a block must stand in a region, and none is open");
    return nullptr;
  }
  llvm::SmallVector<Type> types;
  for (DavitTypeRef type : llvm::ArrayRef(arguments, count))
    types.push_back(module->get(type));
  return llvm::is_contained(types, Type()) ? nullptr
                                           : module->wrap(module->builder.createBlock(types));
}

void davitSetBlock(DavitModuleRef module, DavitBlockRef block) {
  const Block next = c::canBuild(module) ? module->get(block) : Block();
  if (!next)
    return;
  if (next.region() == module->builder.insertionBlock().region())
    module->builder.setInsertionPointToEnd(next);
  else
    module->fail("the block is not in the region that was opened last");
}

DavitValueRef davitArgument(DavitModuleRef module, DavitBlockRef block, size_t index) {
  const Block owner = c::canBuild(module) ? module->get(block) : Block();
  return owner ? pick(*module, owner.arguments(), index, "the block has") : nullptr;
}

DavitValueRef davitBoundArgument(DavitModuleRef module, DavitOpRef op, const char *field,
                                 size_t index) {
  const Op owner = built(module, op);
  const std::optional<unsigned> number =
      owner ? c::findField(*module, owner.info(), field) : std::nullopt;
  if (!number)
    return nullptr;
  if (owner.regionCount() != 0 && owner.region(0).empty()) {
    module->fail("the region of this '" + owner.mnemonic() + "' has not been opened yet");
    return nullptr;
  }
  return pick(*module, owner.boundArguments(*number), index, "'" + StringRef(field) + "' binds");
}
