// What the values and blocks of one top-level op are called in text.
//
// Each keeps its own name, with a suffix if the parser would otherwise bind a use to another
// definition. Those without a name are numbered in the order in which they are written.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>

namespace davit::text {

class LocalNames {
public:
  explicit LocalNames(Op topLevel);

  /// A result that is neither named nor used is not written, nor is such an entry block's label.
  bool isWritten(Value result) const { return values[result.id()].isWritten(); }
  bool isWritten(Block entry) const { return blocks[entry.id()].isWritten(); }
  void print(std::string &out, Value value) const;
  void print(std::string &out, Block block) const;

private:
  struct Spelling {
    Name name{};
    uint32_t number = 0; ///< Stands alone, or follows the name if that is ambiguous.
    bool used = false, ambiguous = false;
    bool isWritten() const { return name || used; }
  };
  struct Scoped {
    Value value;
    Region region;
  };

  void visitOp(Op op);
  void visitRegion(Region region);
  void introduce(Value value);
  void bind(Value value, Region region);
  uint32_t freeSuffix(Name name);
  static void print(std::string &out, char sigil, const Spelling &spelling);

  std::vector<Spelling> values, blocks;
  /// For each name, how many values have it and which one a use would find.
  llvm::StringMap<unsigned> holders;
  llvm::DenseMap<detail::Word, Scoped> visible;
  std::vector<std::pair<Name, Scoped>> hidden;
  uint32_t nextValue = 0, nextBlock = 1, nextSuffix = 1, depth = 0;
};

} // namespace davit::text
