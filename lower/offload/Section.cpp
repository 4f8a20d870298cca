#include "lower/offload/Section.h"

#include <llvm/Analysis/ValueTracking.h>

namespace davit {
namespace {

/// What a map's type says about its section. The type is the whole array's if it has a dimension
/// for each of the bounds, and else an element's.
struct Shape {
  Type element;
  /// From the dimension that varies fastest; empty if the type is an element's.
  llvm::SmallVector<uint64_t, 4> extents{};
};

Shape shapeOf(MapInfoOp map) {
  Shape shape{map.type()};
  for (size_t i = 0; i < map.bounds().size(); ++i) {
    if (!shape.element.is(Type::Array))
      return {map.type()};
    shape.extents.insert(shape.extents.begin(), shape.element.size());
    shape.element = shape.element.element();
  }
  return shape;
}

llvm::Value *emitElementSize(FunctionLowering &fn, MapInfoOp map, Type element) {
  const uint64_t size = fn.sizeOf(element);
  // A front end that does not know the element's size, as of a string, describes it as a byte.
  if (size <= 1 && !map.bounds().empty())
    if (const MapBoundsOp first = boundsOf(map.bounds()[0]); first.strideInBytes())
      return fn.b.CreateBinaryIntrinsic(
          llvm::Intrinsic::abs, fn.integer(first.stride(), fn.b.getInt64Ty()), fn.b.getFalse());
  return fn.b.getInt64(size);
}

/// The step between the indices of a section; null for 1.
Value stepOf(MapBoundsOp bounds) {
  return bounds.strideInBytes() || bounds.stride().integer() == 1 ? Value{} : bounds.stride();
}

bool isWithin(Value address, Value object) {
  while (address && address != object)
    address = address.definingOp().as<GepOp>().base();
  return bool(address);
}

} // namespace

llvm::Value *unlessAbsent(FunctionLowering &fn, llvm::Value *object, llvm::Value *address,
                          llvm::Type *type) {
  llvm::Value *isAbsent = emitIsAbsent(fn, object);
  if (isAbsent == fn.b.getFalse())
    return address;
  llvm::GlobalVariable *zero =
      fn.module.createConstant(llvm::Constant::getNullValue(type), "absent");
  return fn.b.CreateSelect(isAbsent, zero, address);
}

llvm::Value *emitIsAbsent(FunctionLowering &fn, llvm::Value *address) {
  const llvm::Value *object = llvm::getUnderlyingObject(address);
  const auto *parameter = llvm::dyn_cast<llvm::Argument>(object);
  if (llvm::isa<llvm::AllocaInst, llvm::GlobalVariable>(object) ||
      (parameter && parameter->hasAttribute(llvm::Attribute::NonNull)))
    return fn.b.getFalse();
  return fn.b.CreateIsNull(address);
}

llvm::Value *emitPointerAddress(FunctionLowering &fn, MapInfoOp map) {
  llvm::Value *address = fn.value(map.pointerAddress());
  const bool isInVariable = isWithin(map.pointerAddress(), map.variable());
  return unlessAbsent(fn, isInVariable ? fn.value(map.variable()) : address, address,
                      fn.b.getPtrTy());
}

llvm::Value *emitBase(FunctionLowering &fn, MapInfoOp map) {
  if (map.pointerAddress())
    return fn.b.CreateLoad(fn.b.getPtrTy(), emitPointerAddress(fn, map));
  return fn.value(map.variable());
}

Section emitSection(FunctionLowering &fn, MapInfoOp map, llvm::Value *base) {
  llvm::IRBuilder<> &b = fn.b;
  llvm::Value *zero = b.getInt64(0), *one = b.getInt64(1);
  const Shape shape = shapeOf(map);
  Section section{};
  section.elementSize = emitElementSize(fn, map, shape.element);

  llvm::Value *isAbsent = emitIsAbsent(fn, base), *isEmpty = isAbsent;
  llvm::Value *offset = zero, *below = zero, *above = section.elementSize;
  llvm::Value *pitch = section.elementSize;
  for (const auto [index, handle] : llvm::enumerate(map.bounds())) {
    const MapBoundsOp bounds = boundsOf(handle);
    llvm::Value *lower = fn.integer(bounds.lower(), b.getInt64Ty());
    llvm::Value *upper = fn.integer(bounds.upper(), b.getInt64Ty());
    if (bounds.strideInBytes())
      pitch = fn.integer(bounds.stride(), b.getInt64Ty());

    llvm::Value *last = b.CreateSub(upper, lower), *stride = pitch;
    isEmpty = b.CreateOr(b.CreateICmpSLT(last, zero), isEmpty);
    if (llvm::Value *step = fn.integer(stepOf(bounds), b.getInt64Ty())) {
      step = choose(b, b.CreateICmpSGT(step, zero), step, one);
      last = b.CreateSDiv(last, step);
      stride = b.CreateMul(pitch, step);
    }
    section.dimensions.push_back({b.CreateAdd(last, one), stride});

    llvm::Value *reach = b.CreateMul(last, stride), *backwards = b.CreateICmpSLT(stride, zero);
    offset = b.CreateAdd(offset, b.CreateMul(lower, pitch));
    below = choose(b, backwards, b.CreateAdd(below, reach), below);
    above = choose(b, backwards, above, b.CreateAdd(above, reach));

    llvm::Value *extent = shape.extents.empty() ? fn.integer(bounds.extent(), b.getInt64Ty())
                                                : b.getInt64(shape.extents[index]);
    pitch = b.CreateMul(pitch, extent ? extent : b.CreateAdd(upper, one));
  }

  section.size = choose(b, isEmpty, zero, b.CreateSub(above, below));
  section.begin = base;
  if (!map.bounds().empty())
    section.begin = b.CreatePtrAdd(
        base, b.CreateAdd(choose(b, isAbsent, zero, offset), choose(b, isEmpty, zero, below)));
  return section;
}

bool isAlwaysContiguous(MapInfoOp map) {
  if (map.bounds().size() != 1)
    return map.bounds().empty();
  const MapBoundsOp bounds = boundsOf(map.bounds()[0]);
  return !bounds.strideInBytes() && !stepOf(bounds);
}

llvm::Value *emitDistance(FunctionLowering &fn, llvm::Value *from, llvm::Value *to) {
  if (const auto known = to->getPointerOffsetFrom(from, fn.module.output.getDataLayout()))
    return fn.b.getInt64(*known);
  return fn.b.CreatePtrDiff(fn.b.getInt8Ty(), to, from);
}

} // namespace davit
