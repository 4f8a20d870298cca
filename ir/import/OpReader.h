// One MLIR op on its way into the IR: its syntax, its operands' values, and the fields so far.
#pragma once

#include "ir/import/Importer.h"

namespace davit::importer {

class OpReader {
public:
  OpReader(Importer &importer, GenericOp &syntax, const Mapping &mapping);

  /// Reads the op by its rule, rejects whatever the rule has not used, and runs the hook.
  void read();
  void rejectUnused();
  /// All that a plain rule needs: `takeOperands`, `takeProperties` and `create`.
  Op translate();

  /// Puts the operands in the fields that the rule names.
  void takeOperands();
  /// Puts the properties that have not been taken in the fields that the table names.
  void takeProperties();
  /// Makes the op from `state` and names its result. Null after an error.
  Op create();
  /// `takeProperties` and `create`, for an op whose operands are in `state` or in `fields`.
  Op complete();
  Op complete(const OpState &fields);
  /// Makes the op's one result stand for `value`.
  void defineResult(Value value) { defineResults(value); }
  void defineResults(llvm::ArrayRef<Value> values);

  /// Sets, or appends to, the field with that name.
  template <typename T> void set(std::string_view name, const T &item) {
    state.add(field(name), item);
  }
  unsigned field(std::string_view name) const;

  Attr take(StringRef property) { return syntax.properties.take(property); }
  /// The same, for a property that must be there.
  Attr require(StringRef property);
  Symbol symbol(Attr reference) const { return module.symbol(reference.symbol()); }
  /// The operands, split into `count` groups by the op's `operandSegmentSizes`.
  llvm::SmallVector<llvm::ArrayRef<Value>> segments(size_t count);
  /// The type of the first result; null if there is none.
  Type resultType();
  /// These report an error unless the op has exactly `count`, and return false after any error.
  bool hasOperands(size_t count);
  bool hasResults(size_t count);
  bool hasSuccessors(size_t count);
  bool hasRegions(size_t count);
  bool isEmpty(StringRef region) { return Cursor(source, region).atEnd(); }

  /// Reads `text` as the op's region number `index`, unless it is empty. MLIR names only the first
  /// `count` of the arguments that the region has in Davit.
  void readRegion(StringRef text, Op op, unsigned index, size_t count = SIZE_MAX);
  /// Ends a region that has no terminator in MLIR with a `yield`.
  void closeRegion(Region region);

  bool failed() const { return source.failed(); }
  void fail(const Twine &message) const { syntax.fail(message); }

  Importer &importer;
  Module &module = importer.module;
  Builder &builder = importer.builder;
  Source &source = importer.source;
  TypeReader &types = importer.types;
  FactReader &facts = importer.facts;
  GenericOp &syntax;
  const Mapping &mapping;
  llvm::SmallVector<Value, 8> operands;
  OpState state;

private:
  bool hasCount(size_t actual, size_t expected, const char *what);
  void takeProperty(const Mapping::Property &property, unsigned number, Attr value);
  detail::Word decode(const Mapping::Property &property, const FieldInfo &field, Attr value);

  Op made;
  bool regionsUsed = false, successorsUsed = false, resultsUsed = false;
};

inline llvm::SmallVector<Type> typesOf(llvm::ArrayRef<Value> values) {
  return llvm::map_to_vector(values, [](Value value) { return value.type(); });
}

/// Updates the op with what `change` makes of its operand struct.
template <typename View, typename Change> void edit(Builder &builder, View op, Change change) {
  auto fields = op.operands();
  change(fields);
  builder.update(op, fields.state());
}

/// Sets the insertion point before `op`, and gives the new ops its location.
inline void insertBefore(Builder &builder, Op op) {
  builder.setInsertionPointBefore(op);
  builder.setLocation(op.location());
}

/// Defines a global that holds `value`, unless the module has it already, and returns its address.
Value defineGlobal(Builder &builder, StringRef name, Constant value, Linkage linkage,
                   bool isConstant);

/// The bits of `field` for one of MLIR's sets of flags.
detail::Word decodeBits(const FieldInfo &field, Attr value);

} // namespace davit::importer
