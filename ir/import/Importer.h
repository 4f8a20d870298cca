// The MLIR reader: one pass that turns each op into IR as soon as it is read.
//
// A first scan finds only the aliases, which may follow their uses, and where regions end. Each
// kind of op then has a rule. Most rules are data: which of Davit's ops it is, and which fields
// its operands fill. Properties go to fields by the tables in OpReader.cpp. An op whose structure
// differs from Davit's also has a function that reads it.
#pragma once

#include "ir/import/ConstantReader.h"
#include "ir/import/Facts.h"
#include "ir/import/Scope.h"

#include <llvm/ADT/MapVector.h>

#include <span>

namespace davit::importer {

class OpReader;

struct OpRule {
  /// MLIR's name for the op. One that ends in a dot stands for all that start with it.
  StringRef name;
  /// The op that it becomes. If it makes none, any op that is allowed in the same places.
  OpCode code;
  /// The fields that MLIR's groups of operands go to, in order; `-` drops a group. Null means all
  /// the op's operand fields, with its field `type` taken from the result.
  const char *operands = nullptr;
  /// Reads the op, where `OpReader::translate` alone will not do.
  void (*read)(OpReader &) = nullptr;
  /// If not zero, the op is refused unless it has so many regions.
  unsigned regions = 0;
};

/// The ops that the `llvm` dialect has under the same name and with the same order of operands.
std::span<const OpCode> llvmInstructions();
std::span<const OpRule> llvmRules();
std::span<const OpRule> symbolRules();
std::span<const OpRule> openMpRules();
std::span<const OpRule> recipeRules();
std::span<const OpRule> standardRules();
std::span<const OpRule> memRefRules();
std::span<const OpRule> memRefViewRules();
std::span<const OpRule> mpiRules();

/// Code to run around the reading of each op that has the rule of that name.
struct OpHook {
  llvm::StringLiteral rule;
  /// May take properties, which the reader then leaves out.
  void (*before)(OpReader &) = nullptr;
  /// Runs if the op and its regions were read without an error.
  void (*after)(OpReader &, Op made) = nullptr;
};

/// Corrections for the known faults of one producer. Without any, MLIR is read as it is written.
struct Mends {
  std::span<const OpHook> hooks{};
  /// Attributes of parameters that are left out, without their prefix `llvm.`.
  llvm::ArrayRef<StringRef> untrustedAttributes{};
  /// Runs once the whole file has been read.
  void (*finish)(Module &) = nullptr;
};
/// Picks the mends from the attributes of the file's first `builtin.module`.
using MendChooser = llvm::function_ref<Mends(const Dictionary &)>;

/// A rule with its field names looked up.
struct Mapping {
  struct Property {
    StringRef name;
    std::string_view field;
    /// For a flag that is an enum in MLIR: the case that sets it, and the one that does not.
    StringRef whenTrue = "", whenFalse = "";
  };
  static constexpr unsigned dropped = ~0U;

  explicit Mapping(const OpRule &rule);

  OpRule rule;
  OpHook hook{""};
  llvm::SmallVector<unsigned, 4> operandFields;
  std::optional<unsigned> resultTypeField;
  llvm::SmallVector<std::pair<Property, unsigned>, 4> properties;
};

/// Facts that one op states about another. They are applied at the end, as either may come first.
struct CrossReferences {
  llvm::DenseMap<detail::Word, ComdatKind> comdatKinds;
  llvm::DenseMap<detail::Word, int64_t> criticalHints;
  std::vector<CriticalOp> criticals;
  struct StartUp {
    Attr function;
    int64_t priority;
    bool isDestructor;
  };
  std::vector<StartUp> startUps;
  llvm::MapVector<StringRef, Type> libraryFunctions;
  /// The loop that each `!omp.cli` handle names, and whether a transformation generated it.
  llvm::DenseMap<Value, std::pair<LoopNestOp, bool>> loops;
};

class Importer {
public:
  Importer(Module &module, StringRef text, StringRef fileName);

  Diagnostics run(MendChooser chooseMends);

  /// Reads a region into `entry` and new blocks after it, and restores the insertion point. The
  /// names in the region's first label are bound to `arguments`.
  void readRegion(StringRef text, Block entry, llvm::ArrayRef<Value> arguments);
  /// Reads ops that belong directly in the module.
  void readTopLevelOps(StringRef text);
  /// The block with that label in the region being read, as the target of a branch.
  Successor successor(StringRef label, llvm::ArrayRef<Value> arguments);
  /// The rule for the op of that name; null if there is none.
  const Mapping *mappingOf(StringRef name);
  /// Calls a function of the C library. If the file does not declare it, that is done at the end.
  Value callLibrary(StringRef name, Type result, llvm::ArrayRef<Value> arguments);

  Module &module;
  Source source;
  Builder builder;
  TypeReader types;
  ConstantReader constants;
  FactReader facts;
  Scope scope;
  CrossReferences references;

private:
  struct Label {
    Block block;
    bool defined = false;
  };
  struct OpenRegion {
    Region region;
    llvm::SmallDenseMap<StringRef, Label, 8> labels{};
  };

  void readOp(GenericOp &op);
  void readBlock(Cursor &cursor);
  void defineArguments(StringRef at, llvm::ArrayRef<BlockArgument> names,
                       llvm::ArrayRef<Value> values);
  void checkLabels();
  Location positionOf(const char *at);

  Name fileName;
  Mends mends;
  llvm::StringMap<OpRule> rules;
  llvm::DenseMap<StringRef, std::unique_ptr<Mapping>> mappings;
  OpenRegion *open = nullptr;
  unsigned depth = 0, moduleDepth = 0;
  /// The source location of the op that failed, if it has a `loc(...)`.
  std::optional<Location> origin;
};

/// Applies the cross-references once the whole file has been read.
void resolveSymbolReferences(Importer &importer);
void resolveCriticalHints(Importer &importer);

} // namespace davit::importer
