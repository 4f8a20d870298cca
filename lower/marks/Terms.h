// The IR's counterparts of an LLVM module's types, symbols and source locations.

#pragma once

#include "lower/marks/Origins.h"
#include "lower/marks/TypeLifter.h"

#include <davit/Builder.h>

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Module.h>

namespace davit::marks {

class Terms {
public:
  using Locator = llvm::function_ref<Location(const llvm::Instruction &)>;
  Terms(llvm::Module &marked, Module &into, Origins &table, Diagnostics &found, Locator inText)
      : host(marked), module(into), origins(table), diagnostics(found), types(into),
        locateInText(inText) {}

  llvm::Module &host;
  Module &module;
  Origins &origins;
  Diagnostics &diagnostics;
  TypeLifter types;

  /// The type, or bytes of its size if the IR has no such type. Null for `void`.
  Type type(llvm::Type *of);
  Type signature(llvm::FunctionType *of);

  /// Declares a function or a variable of the host's in the IR.
  Symbol symbol(llvm::GlobalObject &object);
  /// The same, and asks that a function's body be lifted too.
  Symbol callee(llvm::GlobalObject &object);
  /// Declares the host's symbols that a text names, but for those in `except`.
  void declareSymbolsIn(llvm::StringRef text, const llvm::StringSet<> &except = {});
  /// The functions whose bodies have been asked for.
  llvm::SetVector<llvm::Function *> bodies;

  /// `number` is the instruction's in its function, counted from 1, or 0 if that is not at hand.
  Location locate(const llvm::Instruction &instruction, unsigned number = 0);
  Location locate(const llvm::Function &function);
  /// Where the instructions of an edited function stood in the input.
  llvm::DenseMap<const llvm::Instruction *, Location> formerLocations;
  void error(const llvm::Instruction &at, const llvm::Twine &message) {
    diagnostics.error(locate(at), message);
  }
  void note(const llvm::Instruction &at, const llvm::Twine &message) {
    diagnostics.note(locate(at), message);
  }

  /// The number of a callback for `host` ops. It is never called, since those ops are cloned.
  int64_t callback();

private:
  OpState declarationOf(llvm::GlobalObject &object, Symbol name, DeclareTargetClause onDevices);
  Name fileName(const void *owner, const llvm::Twine &text);

  Locator locateInText;
  llvm::DenseMap<llvm::GlobalObject *, Symbol> symbols;
  llvm::DenseMap<const void *, Name> files;
  llvm::DenseMap<const llvm::Instruction *, unsigned> numbers;
  int64_t callbackNumber = 0;
};

/// The type of the variables that a privatizer or a reduction is for. Null if it takes values.
Type variableTypeOf(Op recipe);

/// How a message names a value: `'%x'`, or else `otherwise`.
std::string describe(const llvm::Value &value, llvm::StringRef otherwise);

} // namespace davit::marks
