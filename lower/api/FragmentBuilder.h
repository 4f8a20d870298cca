// Builds a fragment as a function in an IR module of its own, with the host's values as parameters.

#pragma once

#include "lower/marks/TypeLifter.h"

#include <davit/Lower.h>

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Function.h>

namespace davit {

class RunningCallback;

class FragmentBuilder final : public Fragment {
public:
  /// Ops start at the location of the host's builder, which may stand `inside` a callback's code.
  FragmentBuilder(Module &target, const llvm::IRBuilderBase &at, const RunningCallback *inside,
                  Diagnostics &found);

  Value use(llvm::Value *value) override;
  Type type(llvm::Type *of) override;
  /// Ends the fragment's function, now that its parameters are known.
  FuncOp close();

  llvm::SmallVector<llvm::Value *> arguments;
  /// The IR's structs have no names, but the host expects to see its own types again.
  llvm::SmallVector<std::pair<Type, llvm::Type *>> hostTypes;

private:
  llvm::Align alignmentOf(const llvm::Value &value) const;
  Value convert(llvm::Value *value);
  Value declare(llvm::GlobalValue &symbol);

  const llvm::Function &host;
  const RunningCallback *caller;
  Diagnostics &diagnostics;
  FuncOp function;
  llvm::DenseMap<llvm::Value *, Value> used;
  marks::TypeLifter types{module()};
  llvm::SmallPtrSet<llvm::Type *, 8> seenTypes;
};

} // namespace davit
