// Lowers `omp.declare_mapper` to a function that libomptarget calls in place of an entry. It hands
// back the entries that the one stands for: first the storage of all the elements, which is counted
// once, and then each element's own maps.

#include "lower/openmp/Runtime.h"
#include "lower/target/MapList.h"
#include "lower/target/Offloading.h"
#include "lower/target/Section.h"

namespace davit {
namespace {

using enum llvm::omp::OpenMPOffloadMappingFlags;

/// The function's parameters. All but the first are those of the entry.
enum Parameter : uint8_t { Handle, Base, Begin, Size, Flags, Name };

constexpr llvm::StringLiteral pushCall = "__tgt_push_mapper_component";

llvm::Value *bits(FunctionLowering &fn, MapFlags flags) { return fn.b.getInt64(uint64_t(flags)); }

/// A map in a mapper moves data only in the directions that the mapper's user asks for too, and
/// takes on that user's modifiers.
llvm::Value *emitDecayedFlags(FunctionLowering &fn, const MapEntry &entry) {
  if ((entry.flags & OMP_MAP_ATTACH) != OMP_MAP_NONE)
    return bits(fn, entry.flags);
  const MapFlags directions = entry.isDescriptor ? OMP_MAP_NONE : OMP_MAP_TO | OMP_MAP_FROM;
  MapFlags modifiers = OMP_MAP_DELETE | OMP_MAP_CLOSE | OMP_MAP_OMPX_HOLD | OMP_MAP_IMPLICIT;
  if (!entry.isPointer)
    modifiers |= OMP_MAP_ALWAYS;
  llvm::Value *inherited =
      fn.b.CreateAnd(fn.function->getArg(Flags), bits(fn, (entry.flags & directions) | modifiers));
  return fn.b.CreateOr(inherited, bits(fn, entry.flags & ~directions));
}

void emitBody(FunctionLowering &fn, DeclareMapperOp op) {
  llvm::IRBuilder<> &b = fn.b;
  const auto given = [&](Parameter which) { return fn.function->getArg(which); };
  // The runtime keeps no count for a mapper's first entry, so that is one that it skips.
  callRuntime(fn, pushCall, nullptr,
              {given(Handle), given(Base), given(Begin), b.getInt64(0), bits(fn, OMP_MAP_LITERAL),
               given(Name)});
  llvm::Value *storage = b.CreateAnd(given(Flags), bits(fn, ~(OMP_MAP_TO | OMP_MAP_FROM)));
  callRuntime(fn, pushCall, nullptr,
              {given(Handle), given(Base), given(Begin), given(Size), storage, given(Name)});

  const uint64_t step = std::max<uint64_t>(fn.module.sizeOf(fn.type(op.type())), 1);
  fn.emitFor(b.getInt64(0), given(Size), b.getInt64(step), [&](llvm::Value *offset) {
    fn.lowerRegion(op.body(), b.CreatePtrAdd(given(Begin), offset));
  });
}

} // namespace

llvm::Function *mapperFunction(ModuleLowering &module, Symbol mapper) {
  const auto op = module.ir.lookup(mapper).as<DeclareMapperOp>();
  if (llvm::Function *known = module.offloading->mappers.lookup(op))
    return known;
  llvm::Type *pointer = llvm::PointerType::get(module.context, 0);
  llvm::Type *i64 = llvm::Type::getInt64Ty(module.context);
  auto *type = llvm::FunctionType::get(llvm::Type::getVoidTy(module.context),
                                       {pointer, pointer, pointer, i64, i64, pointer}, false);
  auto *function = llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage,
                                          mapper.str() + "_mapper", module.output);
  module.adopt(function, op.location());
  module.offloading->mappers.insert({op, function});
  return function;
}

void defineMapper(ModuleLowering &module, DeclareMapperOp op, llvm::Function *function) {
  FunctionLowering fn(module, function, op);
  emitBody(fn, op);
  fn.finish();
}

void lowerOp(FunctionLowering &fn, DeclareMapperInfoOp op) {
  const Value element = op.block().region().entry().arguments()[0];
  const llvm::SmallVector<MapNode, 0> nodes = arrangeMaps(mapsOf(fn.take<MapClause>(op).maps()));
  MapList list(fn);
  list.add(nodes, MapPhase::Mapper);
  for (const MapNode &node : nodes)
    if (node.isBlock && !node.map.pointerAddress() && rootAddress(node.map) == element)
      list.entryOf(node.map).flags |= OMP_MAP_MEMBER_OF;

  for (const MapEntry &entry : list.entries()) {
    const llvm::SmallVector<llvm::Value *> arguments{fn.function->getArg(Handle),
                                                     entry.base,
                                                     entry.begin,
                                                     entry.size,
                                                     emitDecayedFlags(fn, entry),
                                                     mapName(fn.module, entry.map)};
    if (entry.map.mapper())
      fn.b.CreateCall(mapperFunction(fn.module, entry.map.mapper()), arguments);
    else
      callRuntime(fn, pushCall, nullptr, arguments);
  }
}

} // namespace davit
