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

/// Where the members of a record start, and those of the records in it.
void addMemberOffsets(const llvm::DataLayout &layout, llvm::Type *type, uint64_t start,
                      llvm::SmallVectorImpl<uint64_t> &offsets) {
  auto *record = llvm::dyn_cast<llvm::StructType>(type);
  if (!record)
    return offsets.push_back(start);
  for (const auto [index, member] : llvm::enumerate(record->elements()))
    addMemberOffsets(layout, member,
                     start + layout.getStructLayout(record)->getElementOffset(index), offsets);
}

} // namespace

// The runtime answers only for single bytes.
llvm::Value *emitIsPartlyPresent(FunctionLowering &fn, llvm::Type *record, llvm::Value *begin,
                                 llvm::Value *device) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Type *i32 = b.getInt32Ty(), *i64 = b.getInt64Ty();
  llvm::SmallVector<uint64_t> offsets;
  addMemberOffsets(fn.module.output.getDataLayout(), record, 0, offsets);
  if (offsets.size() < 2)
    return b.getFalse();
  llvm::Value *table = fn.module.createConstant(
      llvm::ConstantDataArray::get(fn.module.context, offsets), "member.offsets");
  device = b.CreateTrunc(device, i32);
  device =
      b.CreateSelect(b.CreateIsNeg(device), callRuntime(fn, "omp_get_default_device", i32), device);
  const auto isPresent = [&](llvm::Value *offset) {
    return b.CreateIsNotNull(
        callRuntime(fn, "omp_target_is_present", i32, {b.CreatePtrAdd(begin, offset), device}));
  };

  llvm::Value *found = fn.slot(b.getInt1Ty(), "partly.present");
  const auto probe = [&](llvm::Value *index) {
    fn.emitIf(b.CreateNot(b.CreateLoad(b.getInt1Ty(), found)), [&] {
      b.CreateStore(isPresent(b.CreateLoad(i64, b.CreateGEP(i64, table, index))), found);
    });
  };
  b.CreateStore(b.getFalse(), found);
  fn.emitIf(b.CreateICmpULT(device, callRuntime(fn, "omp_get_num_devices", i32)), [&] {
    llvm::Value *hasFirst = isPresent(b.getInt64(0));
    llvm::Value *hasLast = isPresent(b.getInt64(offsets.back()));
    fn.emitIf(b.CreateNot(b.CreateAnd(hasFirst, hasLast)),
              [&] { fn.emitFor(b.getInt64(0), b.getInt64(offsets.size()), b.getInt64(1), probe); });
  });
  return b.CreateLoad(b.getInt1Ty(), found);
}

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
