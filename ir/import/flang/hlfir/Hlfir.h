// HLFIR, flang's first MLIR, as text that can be queried and edited. It still has Fortran's
// variables, types and statements, so some of flang's faults are easier to see and to mend here.
//
// flang prints it in generic form, where no two values share a name. Queries see the text as it was
// read; edits are collected, and `edited()` applies them.

#pragma once

#include "ir/import/Facts.h"
#include "ir/import/GenericOp.h"
#include "ir/import/flang/hlfir/Prescanned.h"

#include <llvm/Support/StringSaver.h>

#include <deque>

namespace davit::hlfir {

using llvm::Twine;

struct FirValue {
  /// `%5`, or `%5#1` for one of several results.
  StringRef name;
  StringRef type;
};

/// A variable's type, taken apart: `ref<box<heap<array<?x element>>>>`, with any level left out.
struct FirType {
  explicit FirType(StringRef type);

  bool isAllocatable() const { return dataAddress.starts_with("!fir.heap<"); }
  bool isPointer() const { return dataAddress.starts_with("!fir.ptr<"); }
  bool isPolymorphic() const { return box.starts_with("!fir.class<"); }
  bool isString() const { return element.starts_with("!fir.char<"); }
  bool holdsAllocatables() const { return element.contains("!fir.heap<"); }
  bool hasVariableLength() const { return isString() && element.ends_with("?>"); }

  /// The name and the components' types if the element is a record; otherwise empty.
  StringRef recordName() const;
  llvm::SmallVector<StringRef> components() const;

  bool isReference;
  /// The type of the descriptor, if there is one.
  StringRef box;
  /// What the descriptor holds: `data`, or for an allocatable or pointer the type of its address.
  StringRef dataAddress;
  /// The array or scalar.
  StringRef data;
  /// A number or `?` for each dimension.
  llvm::SmallVector<StringRef, 2> extents;
  StringRef element;
};

/// The numbers of some groups of operands, for `FirOp::segment`. A declaration's storage is its
/// common block or equivalence.
enum DeclareSegment : uint8_t { DeclaredShape = 1, DeclaredLength, DeclaredScope, DeclaredStorage };
enum TaskSegment : uint8_t { TaskInReductions = 5, TaskPrivates = 7, TaskloopPrivates };
enum TargetSegment : uint8_t { TargetMaps = 9, TargetPrivates };
enum MapSegment : uint8_t { MapPointer = 1, MapMembers };

struct FirOp;

struct FirRegion {
  StringRef text;
  /// The arguments of the entry block.
  llvm::SmallVector<FirValue, 0> arguments;
  /// The ops of all blocks.
  std::vector<const FirOp *> ops;
  bool hasSeveralBlocks = false;
};

struct FirOp {
  /// The spelling of a property, without quotes if it is a string; empty if there is none.
  StringRef property(StringRef key) const;
  auto elements(StringRef key) const { return properties.peek(key).elements(); }
  bool has(StringRef key) const { return bool(properties.peek(key)); }
  /// The text after the regions of a function, where its other attributes are.
  StringRef attributes() const { return text.rsplit("})").second; }
  /// One of the groups into which `operandSegmentSizes` cuts the operands.
  llvm::ArrayRef<FirValue> segment(unsigned index) const;
  bool is(llvm::ArrayRef<StringRef> names) const { return llvm::is_contained(names, name); }
  bool calls(StringRef function) const {
    return name == "fir.call" && property("callee").drop_front() == function;
  }
  /// Whether it calls a function of flang's runtime whose name, after the prefix, starts so.
  bool callsRuntime(llvm::ArrayRef<StringRef> families) const;
  /// The nearest op around this one that has one of the names, or null.
  const FirOp *enclosing(llvm::ArrayRef<StringRef> names) const;
  /// Whether the op is in a construct that gives even shared variables new symbols inside flang, so
  /// that they lose attributes such as `optional`.
  bool isInDataEnvironment() const {
    return enclosing({"omp.parallel", "omp.teams", "omp.task", "omp.taskloop"}) != nullptr;
  }
  /// Whether the op is or stands in a target region, or in a `declare target` procedure.
  bool isInDeviceCode() const {
    const FirOp *function = enclosing({"func.func"});
    return name == "omp.target" || enclosing({"omp.target"}) ||
           (function && function->attributes().contains("omp.declare_target"));
  }
  /// Visits the ops that are nested in this one, in the order in which they stand.
  void walk(llvm::function_ref<void(const FirOp &)> visit) const;

  StringRef name;
  StringRef text;
  /// What stands inside `loc(...)`.
  StringRef location;
  llvm::SmallVector<FirValue, 2> operands;
  llvm::SmallVector<FirValue, 1> results;
  importer::Dictionary properties;
  std::vector<FirRegion> regions;
  const FirOp *parent = nullptr;
  /// The next op of the same region.
  const FirOp *next = nullptr;
};

/// The region arguments of an `omp.target` that belong to its maps.
llvm::ArrayRef<FirValue> mapArguments(const FirOp &target);
/// Whether the op is `omp.target`, and the value is one of those arguments.
bool isMapArgument(const FirOp &op, FirValue value);

struct FirUse {
  const FirOp *user;
  unsigned index;

  FirValue value() const { return user->operands[index]; }
};

/// A variable of one function. flang declares it again for each private copy, and in some regions.
struct FirVariable {
  bool isOptional() const {
    return declarations[0]->property("fortran_attrs").contains("optional");
  }

  /// The `hlfir.declare` ops, in the order in which they stand.
  llvm::SmallVector<const FirOp *, 1> declarations;
};

class Hlfir {
public:
  /// Reads the module's own ops, and the bodies of those that have OpenMP in them.
  /// If the text comes from `edited()`, pass on `newValueCount` to keep the new names unique.
  explicit Hlfir(StringRef text, unsigned newValueCount = 0);

  /// What stopped the reading, in which case there are no ops.
  const std::optional<importer::Source::Error> &error() const { return source.error(); }
  /// The ops that were read, at any depth, in the order of the text.
  const std::deque<FirOp> &allOps() const { return ops; }
  auto opsNamed(StringRef name) const {
    return llvm::make_filter_range(ops, [name](const FirOp &op) { return op.name == name; });
  }
  /// The top-level op of that name, or null.
  const FirOp *lookup(StringRef symbol) const { return symbols.lookup(symbol); }
  /// The `fir.type_info` of the type's records, or null.
  const FirOp *infoOf(const FirType &type) const {
    return type.recordName().empty() ? nullptr : lookup(type.recordName());
  }
  /// The op whose result the value is; null for the argument of a block.
  const FirOp *definition(FirValue value) const { return definitions.lookup(value.name); }
  /// The same, but null unless that op has the name.
  const FirOp *definition(FirValue value, StringRef name) const {
    return definition(value) && definition(value)->name == name ? definition(value) : nullptr;
  }
  /// The op that has the value as an argument of its region, or null.
  const FirOp *binder(FirValue value) const { return binders.lookup(value.name); }
  /// The uses of any of the op's results.
  llvm::SmallVector<FirUse> uses(const FirOp &op) const;
  llvm::ArrayRef<FirUse> uses(FirValue value) const;
  llvm::ArrayRef<FirVariable> variables() const { return allVariables; }
  Location place(const FirOp &op) { return facts.location(op.location); }

  /// Replaces a slice of the text, which may be empty. Slices must not overlap.
  void replace(StringRef slice, const Twine &replacement);
  void replace(FirUse use, FirValue value) { replace(use.value().name, value.name); }
  void erase(const FirOp &op) { replace(op.text, ""); }
  bool isEdited() const { return !edits.empty(); }
  std::string edited();

  /// How many values have been added to flang's, which is the number of the next.
  unsigned newValueCount;

private:
  friend class FirBuilder;

  FirOp &add(const importer::GenericOp &syntax, StringRef text, const FirOp *parent);
  void readRegion(FirRegion &region, const FirOp &owner);
  void findVariables(const FirOp &function);

  importer::Source source;
  /// Holds the names of the files in locations.
  Module names;
  Builder builder{names};
  importer::TypeReader types{source, names};
  importer::FactReader facts{source, builder, types};
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver strings{allocator};

  std::deque<FirOp> ops;
  StringRef moduleBody;
  std::vector<FirVariable> allVariables;
  llvm::DenseMap<StringRef, const FirOp *> symbols, definitions, binders;
  llvm::DenseMap<StringRef, llvm::SmallVector<FirUse, 2>> users;
  /// The new text of each slice, by its start and end. Insertions at one place keep their order.
  std::multimap<std::pair<const char *, const char *>, StringRef> edits;
};

} // namespace davit::hlfir
