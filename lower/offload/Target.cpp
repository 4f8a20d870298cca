// Lowers `omp.target` where it is encountered: captures what the region is given, asks the runtime
// to launch the kernel, and runs the region on the spot if there is no device or the runtime
// declines.

#include "lower/offload/Kernel.h"
#include "lower/offload/LaunchSize.h"
#include "lower/offload/MapList.h"
#include "lower/offload/Offloading.h"
#include "lower/offload/Section.h"
#include "lower/offload/TargetTask.h"
#include "lower/openmp/Platform.h"
#include "lower/openmp/TaskReductions.h"
#include "lower/scalar/Alignment.h"

namespace davit {
namespace {

using Values = llvm::SmallVector<llvm::Value *>;

/// The address of what is copied. An operand that is a value is first stored in a slot.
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

/// The alignment of a `Bytes` parameter, if the heap does not give that anyway.
llvm::MaybeAlign specialAlignment(FunctionLowering &fn, const KernelParameter &parameter) {
  const Value original = parameter.map ? parameter.map.result() : parameter.source;
  const llvm::Align align = copyAlignment(fn.module, fn.type(parameter.type), original);
  return align > heapAlignment && !parameter.isValue ? align : llvm::MaybeAlign();
}

/// Memory that is as far past an aligned address as `like` is.
llvm::Value *allocateLike(FunctionLowering &fn, llvm::Value *like, llvm::Value *size,
                          llvm::Align align) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *offset = b.CreateAnd(b.CreatePtrToInt(like, b.getInt64Ty()), align.value() - 1);
  llvm::Value *room = b.CreateAnd(b.CreateAdd(size, b.getInt64(2 * align.value())), -align.value());
  return b.CreatePtrAdd(callRuntime(fn, "aligned_alloc", {b.getInt64(align.value()), room}),
                        offset);
}

void freeCopy(FunctionLowering &fn, const MapEntry &copy) {
  llvm::Value *memory = copy.begin;
  if (const uint64_t align = maps::alignmentIn(copy.flags); align > 1)
    memory = fn.b.CreateIntrinsic(memory->getType(), llvm::Intrinsic::ptrmask,
                                  {memory, fn.b.getInt64(-align)});
  callRuntime(fn, "free", {memory});
}

/// Copies the variable to the heap, so that it outlives the frame of a deferred task's creator. The
/// host's version of the region uses the same copy. Returns the copy's base, start and size.
Values captureBytes(FunctionLowering &fn, const KernelParameter &parameter) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *base = emitSource(fn, parameter), *begin = base, *size = nullptr;
  if (parameter.map) {
    const Section section = emitSection(fn, parameter.map, base);
    std::tie(begin, size) = std::tie(section.begin, section.size);
  } else {
    size = choose(b, emitIsAbsent(fn, base), b.getInt64(0), b.getInt64(fn.sizeOf(parameter.type)));
  }
  // libomptarget cannot pass a copy of zero bytes.
  llvm::Value *room = choose(fn.b, b.CreateIsNull(size), b.getInt64(1), size);
  const llvm::MaybeAlign align = specialAlignment(fn, parameter);
  llvm::Value *copy =
      align ? allocateLike(fn, begin, room, *align) : callRuntime(fn, "malloc", {room});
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

/// Emits the launch of the kernel, and the host's version of the region to fall back on.
class Launch {
public:
  /// `captured` is what `capture` gave, followed by a LaunchSize if the host decides that.
  Launch(const KernelSignature &given, const MapAddresses &ofMaps,
         llvm::ArrayRef<llvm::Value *> captured)
      : fn(ofMaps.fn), b(fn.b), signature(given), addresses(ofMaps), op(given.op) {
    for (const KernelParameter &parameter : signature.parameters) {
      if (parameter.kind == KernelParameter::Bytes) {
        const uint64_t align = maps::flagsFor(specialAlignment(fn, parameter).valueOrOne().value());
        copies.push_back({captured[0], captured[1], captured[2],
                          maps::Private | maps::To | maps::Parameter | align});
        captured = captured.drop_front(3);
      } else if (parameter.isCaptured()) {
        copies.push_back(literal(captured.consume_front()));
      }
    }
    size = captured;
    assert(size.size() == (launchesOnGpu(fn.module) ? 3 : 0) && "only a LaunchSize is left");
  }

  void emit() {
    joinTaskReductions(fn, op);
    llvm::BasicBlock *done = fn.block("target.end");
    if (offloadingOf(fn.module))
      emitIfAsked(fn, op, [&] { launchOrGoOn(done); });
    emitRegionCall(fn, signature, hostArguments());
    fn.continueIn(done);
    for (const MapEntry &copy : copies)
      if (copy.flags & maps::Private)
        freeCopy(fn, copy);
  }

private:
  MapEntry literal(llvm::Value *value) const {
    return {value, value, b.getInt64(sizeof(uint64_t)), maps::Literal | maps::Parameter};
  }

  auto uncaptured() const { return llvm::drop_begin(signature.parameters, copies.size()); }

  Values hostArguments() {
    Values arguments;
    for (const MapEntry &copy : copies)
      arguments.push_back(copy.base);
    for (const KernelParameter &parameter : uncaptured())
      arguments.push_back(parameter.node ? addresses.base(*parameter.node)
                                         : fn.value(parameter.arguments.front()));
    return arguments;
  }

  void addParameter(MapList &list, const KernelParameter &parameter) {
    if (!parameter.node) {
      llvm::Value *own = fn.value(parameter.arguments.front());
      list.add({own, own, b.getInt64(fn.sizeOf(parameter.type)),
                maps::To | maps::From | maps::Always | maps::Parameter});
    } else if (parameter.node->isOwnDescriptor()) {
      const MapNode &data = signature.maps[parameter.node->pointees.front()];
      list.entryOf(data.map).flags |= maps::PassesDescriptor;
    } else {
      list.entryOf(parameter.map).flags |= maps::Parameter;
    }
  }

  void launchOrGoOn(llvm::BasicBlock *done) {
    MapList list(fn);
    // The host plugin starts every kernel as one thread, so the emulator is told the size itself.
    if (offloadingOf(fn.module)->device() == DeviceKind::Simt)
      for (llvm::Value *number : size)
        list.add(literal(number));
    for (const MapEntry &copy : copies)
      list.add(copy);
    list.add(addresses, MapUser::Kernel);
    for (const KernelParameter &parameter : uncaptured())
      addParameter(list, parameter);

    const auto given = [&](size_t index, llvm::Type *type) {
      return size.empty() ? llvm::Constant::getNullValue(type) : b.CreateTrunc(size[index], type);
    };
    llvm::Value *status =
        list.pass("__davit_launch", {sourceLocation(fn, op), emitDevice(fn, op)},
                  {offloadingOf(fn.module)->handleOf(op), given(0, b.getInt32Ty()),
                   given(1, b.getInt32Ty()), given(2, b.getInt64Ty())});
    llvm::BasicBlock *declined = fn.block("target.host");
    b.CreateCondBr(b.CreateIsNull(status), done, declined);
    fn.continueIn(declined);
  }

  FunctionLowering &fn;
  llvm::IRBuilder<> &b;
  const KernelSignature &signature;
  const MapAddresses &addresses;
  TargetOp op;
  /// The entries of the captured parameters.
  llvm::SmallVector<MapEntry, 0> copies;
  /// A LaunchSize, or nothing where the kernel sizes its own teams.
  llvm::ArrayRef<llvm::Value *> size;
};

} // namespace

void lowerOp(FunctionLowering &fn, TargetOp op) {
  fn.takeAll<IfClause, DeviceClause, ThreadLimitClause, TargetMapClause, ValuesClause,
             HasDeviceAddrClause, IsDevicePtrClause, PrivateMapsClause>(op);
  const KernelSignature signature(fn.module, op);
  Values captured = MapAddresses::takeDescriptors(fn, op, signature.maps);
  const size_t descriptors = captured.size();
  captured.append(capture(fn, signature));
  if (launchesOnGpu(fn.module))
    llvm::append_range(captured, emitLaunchSize(fn, op));
  emitTargetTask(
      fn, op, captured, [&](FunctionLowering &task, llvm::ArrayRef<llvm::Value *> values) {
        const MapAddresses addresses(task, signature.maps, values.take_front(descriptors));
        Launch(signature, addresses, values.drop_front(descriptors)).emit();
      });
}

} // namespace davit
