// Lowers `omp.target` where it is encountered: captures what the region is given, asks libomptarget
// to launch the kernel, and runs the region on the spot if there is no device or the runtime
// declines.

#include "lower/openmp/Platform.h"
#include "lower/openmp/Runtime.h"
#include "lower/openmp/TaskReductions.h"
#include "lower/scalar/Values.h"
#include "lower/target/Kernel.h"
#include "lower/target/LaunchSize.h"
#include "lower/target/MapList.h"
#include "lower/target/Offloading.h"
#include "lower/target/Section.h"
#include "lower/target/TargetTask.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace davit {
namespace {

using enum llvm::omp::OpenMPOffloadMappingFlags;
using Values = llvm::SmallVector<llvm::Value *>;

/// The layout of the runtime's `KernelArgsTy` that LLVM 22 uses.
constexpr uint32_t kernelArgumentsVersion = 3;

/// The address of a variable that is copied. A value gets one for the purpose.
llvm::Value *emitSource(FunctionLowering &fn, const KernelParameter &parameter) {
  if (parameter.map)
    return emitBase(fn, parameter.map);
  if (!parameter.isValue)
    return fn.value(parameter.source);
  llvm::Value *slot = fn.slot(fn.type(parameter.type));
  fn.b.CreateStore(fn.value(parameter.source), slot);
  return slot;
}

llvm::Value *captureWord(FunctionLowering &fn, const KernelParameter &parameter) {
  llvm::Type *type = fn.type(parameter.type);
  llvm::Value *address = emitReadable(fn, emitSource(fn, parameter), type);
  if (parameter.isPointer())
    return fn.b.CreateLoad(type, address);
  llvm::Type *bits = fn.b.getIntNTy(8 * fn.module.sizeOf(type));
  return fn.b.CreateZExt(fn.b.CreateAlignedLoad(bits, address, llvm::Align(1)), fn.b.getInt64Ty());
}

/// Copies the variable to the heap, where it outlives the frame of a task's creator and serves the
/// host's version of the region as its own. Gives the copy's base, start and size.
Values captureBytes(FunctionLowering &fn, const KernelParameter &parameter) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *base = nullptr, *begin = nullptr, *size = nullptr;
  if (parameter.map) {
    const Section section = emitSection(fn, parameter.map);
    std::tie(base, begin, size) = std::tie(section.base, section.begin, section.size);
  } else {
    base = begin = emitSource(fn, parameter);
    size = choose(fn.b, emitIsAbsent(fn, base), b.getInt64(0),
                  b.getInt64(fn.module.sizeOf(fn.type(parameter.type))));
  }
  // The runtime cannot pass a copy of nothing.
  llvm::Value *room = choose(fn.b, b.CreateIsNull(size), b.getInt64(1), size);
  llvm::Value *copy = callRuntime(fn, "malloc", b.getPtrTy(), {room});
  b.CreateMemCpy(copy, {}, begin, {}, size);
  if (base == begin)
    return {copy, copy, room};
  return {b.CreatePtrAdd(copy, b.CreatePtrDiff(b.getInt8Ty(), base, begin)), copy, room};
}

/// One value for each captured parameter, and three for one that is `Bytes`.
Values capture(FunctionLowering &fn, const KernelSignature &signature) {
  Values values;
  for (const KernelParameter &parameter : signature.parameters) {
    if (parameter.kind == KernelParameter::Literal && parameter.isPointer())
      values.push_back(fn.value(parameter.source));
    else if (parameter.kind == KernelParameter::Literal)
      values.push_back(fn.b.CreateZExt(fn.value(parameter.source), fn.b.getInt64Ty()));
    else if (parameter.kind == KernelParameter::Address)
      values.push_back(emitBase(fn, parameter.map));
    else if (parameter.kind == KernelParameter::Word)
      values.push_back(captureWord(fn, parameter));
    else if (parameter.kind == KernelParameter::Bytes)
      values.append(captureBytes(fn, parameter));
  }
  return values;
}

/// The construct's task, or the code that stands for it.
class Launch {
public:
  Launch(FunctionLowering &lowering, const KernelSignature &given,
         llvm::ArrayRef<llvm::Value *> captured)
      : fn(lowering), b(lowering.b), signature(given), op(given.op) {
    for (const KernelParameter &parameter : signature.parameters) {
      if (parameter.kind == KernelParameter::Bytes) {
        copies.push_back({captured[0], captured[1], captured[2],
                          OMP_MAP_PRIVATE | OMP_MAP_TO | OMP_MAP_TARGET_PARAM});
        captured = captured.drop_front(3);
      } else if (parameter.isCaptured()) {
        copies.push_back(literal(captured.consume_front()));
      }
    }
    size = captured;
  }

  void emit() {
    joinTaskReductions(fn, op, op.inReductionSyms(), op.inReductionVars(),
                       op.inReductionVarsArguments());
    llvm::BasicBlock *done = fn.block("target.end");
    if (fn.module.offloading)
      emitIfAsked(fn, op, [&] { launchOrGoOn(done); });
    emitRegionCall(fn, signature, hostArguments());
    fn.continueIn(done);
    for (const MapEntry &copy : copies)
      if ((copy.flags & OMP_MAP_PRIVATE) != OMP_MAP_NONE)
        callRuntime(fn, "free", nullptr, {copy.begin});
  }

private:
  MapEntry literal(llvm::Value *value) const {
    return {value, value, b.getInt64(sizeof(uint64_t)), OMP_MAP_LITERAL | OMP_MAP_TARGET_PARAM};
  }

  Values hostArguments() {
    Values arguments;
    for (const MapEntry &copy : copies)
      arguments.push_back(copy.base);
    for (const KernelParameter &parameter : llvm::drop_begin(signature.parameters, copies.size()))
      arguments.push_back(parameter.map ? emitBase(fn, parameter.map)
                                        : fn.value(parameter.arguments.front()));
    return arguments;
  }

  void launchOrGoOn(llvm::BasicBlock *done) {
    MapList list(fn);
    // The host plugin starts every kernel as one thread, so the emulator is told the size itself.
    if (fn.module.offloading->device() == DeviceKind::Simt)
      for (llvm::Value *number : size)
        list.add(literal(number));
    for (const MapEntry &copy : copies)
      list.add(copy);
    list.add(signature.maps, MapPhase::Enter);
    // A mapper would give the rest of the record storage of its own, apart from what is present.
    for (const MapNode &node : signature.maps) {
      if (!node.isBlock || !node.map.mapper() || !has(node.type, MapType::Implicit) ||
          !node.map.bounds().empty() || !node.map.type().is(Type::Struct))
        continue;
      MapEntry &entry = list.entryOf(node.map);
      entry.skipsMapper =
          emitIsPartlyPresent(fn, fn.type(node.map.type()), entry.begin, emitDevice(fn, op));
    }
    for (const KernelParameter &parameter : llvm::drop_begin(signature.parameters, copies.size())) {
      if (parameter.map) {
        list.entryOf(parameter.map).flags |= OMP_MAP_TARGET_PARAM;
        continue;
      }
      llvm::Value *own = fn.value(parameter.arguments.front());
      list.add({own, own, b.getInt64(fn.module.sizeOf(fn.type(parameter.type))),
                OMP_MAP_TO | OMP_MAP_FROM | OMP_MAP_ALWAYS | OMP_MAP_TARGET_PARAM});
    }

    llvm::Value *status = nullptr;
    list.withArrays([&](const MapArrays &arrays) { status = callKernel(arrays); });
    llvm::BasicBlock *declined = fn.block("target.host");
    b.CreateCondBr(b.CreateIsNull(status), done, declined);
    fn.continueIn(declined);
  }

  llvm::Value *callKernel(const MapArrays &arrays) {
    llvm::Value *zero = b.getInt32(0);
    llvm::Value *teams = size.empty() ? zero : b.CreateTrunc(size[0], b.getInt32Ty());
    llvm::Value *threads = size.empty() ? zero : b.CreateTrunc(size[1], b.getInt32Ty());
    llvm::Value *trips = size.empty() ? b.getInt64(0) : size[2];
    // Teams and threads have three dimensions each. The last field is dynamic team-shared memory.
    const Values fields{b.getInt32(kernelArgumentsVersion),
                        arrays.count,
                        arrays.bases,
                        arrays.begins,
                        arrays.sizes,
                        arrays.flags,
                        arrays.names,
                        arrays.mappers,
                        trips,
                        b.getInt64(0),
                        teams,
                        zero,
                        zero,
                        threads,
                        zero,
                        zero,
                        zero};
    auto *type = llvm::StructType::get(
        fn.module.context, llvm::map_to_vector(fields, std::mem_fn(&llvm::Value::getType)));
    llvm::AllocaInst *record = fn.slot(type, "launch");
    b.CreateLifetimeStart(record);
    for (const auto [index, field] : llvm::enumerate(fields))
      b.CreateStore(field, b.CreateStructGEP(type, record, index));
    llvm::Value *status = callRuntime(fn, "__tgt_target_kernel", b.getInt32Ty(),
                                      {sourceLocation(fn, op), emitDevice(fn, op), teams, threads,
                                       fn.module.offloading->handleOf(op), record});
    b.CreateLifetimeEnd(record);
    return status;
  }

  FunctionLowering &fn;
  llvm::IRBuilder<> &b;
  const KernelSignature &signature;
  TargetOp op;
  /// The entries of the captured parameters.
  llvm::SmallVector<MapEntry> copies;
  /// A LaunchSize, or nothing where the kernel sizes its own teams.
  llvm::ArrayRef<llvm::Value *> size;
};

} // namespace

void lowerOp(FunctionLowering &fn, TargetOp op) {
  takeClauses<IfClause, DeviceClause, ThreadLimitClause, TargetMapClause, ValuesClause,
              HasDeviceAddrClause, IsDevicePtrClause, PrivateMapsClause>(fn, op);
  const KernelSignature signature(fn.module, op);
  Values captured = capture(fn, signature);
  if (fn.module.offloading && fn.module.offloading->device() != DeviceKind::Cpu)
    llvm::append_range(captured, emitLaunchSize(fn, op));
  emitTargetTask(fn, op, captured,
                 [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> values) {
                   Launch(task, signature, values).emit();
                 });
}

} // namespace davit
