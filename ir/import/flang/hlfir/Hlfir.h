// HLFIR, flang's first MLIR, as text that can be queried and edited. It still has Fortran's
// variables, types and statements, so some of flang's faults are easier to see and to mend here.
//
// flang prints it in generic form, where no two values share a name. Queries see the text as it was
// read; edits are collected, and `edited()` applies them.

#pragma once

#include "ir/import/Facts.h"
#include "ir/import/GenericOp.h"

#include <llvm/Support/StringSaver.h>

#include <deque>
#include <map>

namespace davit::hlfir {

using llvm::StringRef;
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
  bool hasVariableLength() const { return isString() && element.ends_with("?>"); }

  /// Those of an element that is a record; otherwise empty.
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

/// The groups of operands of `hlfir.declare`. Storage is the common block or the equivalence.
enum class DeclareSegment : uint8_t { Address, Shape, Length, DummyScope, Storage };

/// Some of those of `omp.task` and `omp.taskloop`, of `omp.target` and of `omp.map.info`.
enum class TaskSegment : uint8_t { InReductions = 5, Privates = 7, PrivatesOfLoop };
enum class TargetSegment : uint8_t { Maps = 9, Privates };
enum class MapSegment : uint8_t { Pointer = 1, Members };

struct FirOp;

struct FirRegion {
  StringRef text;
  /// Those of the entry block.
  llvm::SmallVector<FirValue, 0> arguments;
  /// The ops of all blocks.
  std::vector<const FirOp *> ops;
  bool hasSeveralBlocks = false;
};

struct FirOp {
  /// The spelling of a property, without quotes if it is a string; empty if there is none.
  StringRef property(StringRef key) const;
  bool has(StringRef key) const { return bool(properties.peek(key)); }
  /// The text after the regions of a function, where its other attributes are.
  StringRef attributes() const { return text.rsplit("})").second; }
  /// One of the groups into which `operandSegmentSizes` cuts the operands.
  llvm::ArrayRef<FirValue> segment(unsigned index) const;
  template <typename Segment> llvm::ArrayRef<FirValue> segment(Segment group) const {
    return segment(unsigned(group));
  }
  bool is(llvm::ArrayRef<StringRef> names) const { return llvm::is_contained(names, name); }
  bool calls(StringRef function) const {
    return name == "fir.call" && property("callee").drop_front() == function;
  }
  /// Whether it calls a function of flang's runtime whose name, after the prefix, starts so.
  bool callsRuntime(llvm::ArrayRef<StringRef> families) const;
  /// The nearest op round this one that has one of the names, or null.
  const FirOp *enclosing(llvm::ArrayRef<StringRef> names) const;
  /// Whether it stands in a construct that gives even its shared variables symbols of their own.
  bool isInDataEnvironment() const {
    return enclosing({"omp.parallel", "omp.teams", "omp.task", "omp.taskloop"}) != nullptr;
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

/// What stands for each map of `omp.target` in its region.
llvm::ArrayRef<FirValue> mapArguments(const FirOp &target);
/// Whether the op is `omp.target`, and the value is among those.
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
  /// `newValueCount` is that of the object whose edits have made the text.
  explicit Hlfir(StringRef text, unsigned newValueCount = 0);

  /// What stopped the reading, in which case there are no ops.
  const std::optional<importer::Source::Error> &error() const { return source.error(); }
  llvm::ArrayRef<const FirOp *> topLevelOps() const { return topLevel; }
  /// Visits the ops of all bodies that were read.
  void walk(llvm::function_ref<void(const FirOp &)> visit) const;
  /// The top-level op of that name, or null.
  const FirOp *lookup(StringRef symbol) const { return symbols.lookup(symbol); }
  /// The `fir.type_info` of the type's records, or null.
  const FirOp *infoOf(const FirType &type) const {
    return type.recordName().empty() ? nullptr : lookup(type.recordName());
  }
  /// The op whose result the value is; null for the argument of a block.
  const FirOp *definition(FirValue value) const { return definitions.lookup(value.name); }
  /// The op to whose region the value is an argument, or null.
  const FirOp *binder(FirValue value) const { return binders.lookup(value.name); }
  /// The uses of any of the op's results.
  llvm::SmallVector<FirUse> uses(const FirOp &op) const;
  llvm::ArrayRef<FirUse> uses(FirValue value) const;
  llvm::ArrayRef<FirVariable> variables() const { return allVariables; }
  Location place(const FirOp &op) { return facts.location(op.location); }

  /// Replaces a slice of the text, which may be empty. Slices must not overlap.
  void replace(StringRef slice, const Twine &replacement);
  void replace(FirUse use, FirValue value) { replace(use.value().name, value.name); }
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
  std::vector<const FirOp *> topLevel;
  std::vector<FirVariable> allVariables;
  llvm::DenseMap<StringRef, const FirOp *> symbols, definitions, binders;
  llvm::DenseMap<StringRef, llvm::SmallVector<FirUse, 2>> users;
  /// By the start and end of what they replace. Those at one place keep their order.
  std::multimap<std::pair<const char *, const char *>, StringRef> edits;
};

} // namespace davit::hlfir
