// What a target region is given, as the parameters of a function. The launch, the kernel and the
// host's version of the region all follow this one list.

#pragma once

#include "lower/core/ModuleLowering.h"
#include "lower/offload/MapTree.h"

namespace davit {

struct KernelParameter {
  enum Kind : uint8_t {
    Literal,   ///< A pointer or an integer of up to 64 bits, as it is.
    Address,   ///< A map's address that is a device address already.
    Word,      ///< The contents of a variable that fits 64 bits.
    Bytes,     ///< The address of a copy of a larger variable.
    Mapped,    ///< The address of mapped data.
    Reduction, ///< The same, for the copy of a variable that takes part in a task reduction.
  };
  Kind kind;
  /// The operand, and the type of what is passed or copied. For a map, those of the map.
  Value source;
  Type type;
  MapInfoOp map{};
  /// The region arguments that are bound to the parameter.
  llvm::SmallVector<Value, 1> arguments{};
  /// Whether the operand is a value, not an address, that is passed as a `Word` or `Bytes`.
  bool isValue = false;
  /// If it is `Mapped`, its map among the signature's.
  const MapNode *node = nullptr;
  /// For a copied pointee: the earlier parameter that holds its pointer, and the path to that.
  std::optional<unsigned> holder{};
  Path pointerPath{};

  /// Whether its value is taken when the construct is reached, and not when its task runs.
  bool isCaptured() const { return kind != Mapped && kind != Reduction; }
  bool isByValue() const { return kind == Literal || kind == Word; }
  bool isPointer() const { return !isByValue() || type.is(Type::Pointer); }
};

struct KernelSignature {
  KernelSignature(ModuleLowering &module, TargetOp target);
  KernelSignature(const KernelSignature &) = delete;

  TargetOp op;
  /// The maps that the runtime sees, which leaves out copies.
  llvm::SmallVector<MapNode, 0> maps;
  /// Those that are captured, then the mapped in `entryOrder`, then the reductions.
  llvm::SmallVector<KernelParameter, 0> parameters;
};

} // namespace davit
