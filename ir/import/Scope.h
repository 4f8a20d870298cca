// What MLIR's value names stand for while a top-level op is read.
//
// A name lives until its region ends. Blocks may come in any order, so a name may be used before
// its definition: it then gets a stand-in, and one sweep at the end replaces all stand-ins.
#pragma once

#include "ir/import/GenericOp.h"
#include "ir/import/TypeReader.h"

#include <davit/Builder.h>

namespace davit::importer {

class Scope {
public:
  Scope(Source &source, Builder &builder, TypeReader &types)
      : source(source), builder(builder), types(types) {}

  void enterRegion() { regionStarts.push_back(undo.size()); }
  void leaveRegion();
  /// Ends a top-level op: every name that was used must have been defined.
  void finish(Op topLevel);

  void define(GenericOp::ValueName name, Value value);
  Value use(GenericOp::ValueName name, StringRef type);

  /// Makes uses of `from` mean `to`, under whatever name, until `dropSubstitutions`.
  void substitute(Value from, Value to) { substitutions.emplace_back(from, to); }
  void dropSubstitutions(size_t count) { substitutions.pop_back_n(count); }

  /// A value that differs from all others and that no op of the module defines.
  Value makeStandIn(Type type);

private:
  using Key = std::pair<StringRef, uint64_t>;
  struct Binding {
    Value value;
    size_t depth = 0;
  };

  Source &source;
  Builder &builder;
  TypeReader &types;
  llvm::DenseMap<Key, Binding> bindings;
  /// For each definition in the open regions, the binding that it shadows.
  std::vector<std::pair<Key, Binding>> undo;
  llvm::SmallVector<size_t> regionStarts;
  llvm::DenseMap<Key, Value> awaited; // the stand-ins of names that are not defined yet
  llvm::DenseMap<Value, Value> replacements;
  llvm::SmallVector<std::pair<Value, Value>> substitutions;
};

} // namespace davit::importer
