// Builds the ops that the text of one mark spells (docs/marks.md, "The text").

#pragma once

#include "ir/text/BodyParser.h"
#include "lower/marks/Format.h"
#include "lower/marks/Scope.h"

namespace davit::marks {

class MarkText final : text::InlineText {
public:
  /// Builds the ops at the scope's insertion point. After a begin mark, that is in their body.
  MarkText(Scope &where, llvm::CallBase &call);

  /// False after an error.
  explicit operator bool() const { return !lexer.failed(); }
  /// The ops whose bodies the text has opened, outermost first.
  llvm::SmallVector<Op, 4> opened;
  /// The last op that stands in no body.
  Op last;
  /// For each target region that the text has opened, the lowest id of a value that is made in it.
  llvm::SmallVector<std::pair<TargetOp, uint32_t>, 1> targets;

  /// Gives the mark's arguments the meanings that they have at the end of the text.
  void rebindArguments();
  /// Builds the part of that which takes ops. A `sections` has no room for those, so each of its
  /// sections calls this.
  /// A region never reads what a `scratch` slot held before it, so none counts as a reference.
  void storeArguments(const llvm::DenseSet<const llvm::AllocaInst *> &scratch);
  /// The variable that holds the value of an `omp.atomic.update`; null if the body has none.
  Value updatedVariable() const;

private:
  /// A region's argument that the host's code finds in a variable.
  struct Stored {
    size_t argument; ///< Of the mark: the variable's address.
    size_t position; ///< Among the arguments of the op's region.
    Op op{};
    Value slot{};
  };
  void prepare(text::Draft &draft) override;
  void complete(Op op, const text::Draft &draft) override;
  void open(Op op) override;
  void checkVariable(const text::Draft &draft, Type held, Type wanted);
  void nameVariablesThemselves(Op op);
  void convertOperands(Op op, const text::Draft &draft);
  void resolveRecipes(Op op, const text::Draft &draft);
  Symbol builtInRecipe(llvm::StringRef name, bool reduces, Value variable, const text::Token &at);

  Scope &scope;
  llvm::CallBase &mark;
  text::Lexer lexer;
  text::TermParser parser;
  llvm::SmallVector<llvm::Value *> hostArguments;
  llvm::SmallVector<Value> given;
  llvm::SmallVector<Stored, 1> stored;
  /// The regions' arguments that are addresses of mapped data.
  llvm::SmallDenseSet<Value, 4> mapped;
  /// Those that are private copies of arrays, with their types.
  llvm::SmallDenseMap<Value, Type, 4> arrays;
};

/// The value as the type `to`, for a mark's argument or result: an integer at another width, or an
/// MPI handle that the host keeps in an `i64`. Null if it cannot be.
Value convert(const Scope &scope, Builder &b, Value value, Type to, bool isUnsigned = false);

} // namespace davit::marks
