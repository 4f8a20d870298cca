// How the IR lies in memory.
//
// A top-level op and its body are one Unit: flat tables indexed by 32-bit ids, in which row 0 is
// blank, so that a null handle reads as nothing. Ops and blocks are linked to their siblings by id.
// The present fields of an op are consecutive words in the unit's pool; a list is one word that
// gives the offset and length of its elements there. Nothing is ever freed or moved.

#pragma once

#include <davit/IR.h>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/Allocator.h>

#include <deque>
#include <mutex>
#include <vector>

namespace davit::detail {

enum class OpId : uint32_t {};
enum class ValueId : uint32_t {};
enum class BlockId : uint32_t {};
enum class RegionId : uint32_t {};

template <typename Id, typename Record> class Table {
public:
  Table() : rows(1) {}
  Record &operator[](Id id) { return rows[indexOf(id)]; }
  const Record &operator[](Id id) const { return rows[indexOf(id)]; }
  Id add(const Record &row) {
    rows.push_back(row);
    return Id(rows.size() - 1);
  }
  size_t size() const { return rows.size(); }
  size_t bytes() const { return rows.capacity() * sizeof(Record); }

private:
  size_t indexOf(Id id) const {
    assert(uint32_t(id) < rows.size() && "the id belongs to another top-level op");
    return uint32_t(id);
  }

  std::vector<Record> rows;
};

struct OpRecord {
  OpCode code{};
  uint16_t regionCount = 0;
  uint32_t present = 0; // bit n: field n has a word
  uint32_t firstWord = 0;
  ValueId result{};
  RegionId firstRegion{};
  BlockId block{};
  OpId previous{}, next{};
};
static_assert(sizeof(OpRecord) == 32, "two ops to a cache line");

struct ValueRecord {
  enum Origin : uint8_t { Result, Argument, Literal };
  Word typeOrConstant = 0;
  uint32_t owner = 0; // the op or block
  Origin origin = Result;
};

struct BlockRecord {
  Word arguments = 0;
  OpId first{}, last{};
  BlockId previous{}, next{};
  RegionId region{};
  uint32_t spareArguments = 0; // free words in the pool behind the arguments
};

struct RegionRecord {
  BlockId first{}, last{};
  OpId owner{};
};

constexpr Word listWord(size_t offset, size_t length) {
  assert(offset + length <= UINT32_MAX && "offsets into the pool have 32 bits");
  return length ? (Word(length) << 32) | offset : 0;
}

struct Unit {
  explicit Unit(const Module &owner) : module(owner) {}

  const Module &module;
  Table<OpId, OpRecord> ops; // the top-level op is row 1
  Table<ValueId, ValueRecord> values;
  Table<BlockId, BlockRecord> blocks;
  Table<RegionId, RegionRecord> regions;
  std::vector<Word> pool;

  // Side tables.
  Table<OpId, Location> locations;
  llvm::DenseMap<Word, ValueId> constants;
  llvm::DenseMap<uint32_t, Name> valueNames, blockNames;
};

/// An interned name, type, constant, path or attribute set: some words, then some text.
struct Node {
  uint32_t tag, hash;
  llvm::ArrayRef<Word> words;
  llvm::StringRef text;
};

struct NodeHash : llvm::DenseMapInfo<const Node *> {
  static unsigned getHashValue(const Node *node) { return node->hash; }
  static bool isEqual(const Node *lhs, const Node *rhs);
};

struct ModuleStorage {
  std::deque<Unit> units;
  std::vector<Op> topLevel;
  llvm::DenseMap<Word, Op> symbols; // the first op of each name
  Attributes attributes;
  std::vector<std::pair<Name, Type>> typeAliases;
  std::deque<HostCallback> callbacks;
  /// Holds the constants that are made before there is a top-level op to use them.
  std::unique_ptr<Unit> looseConstants;
  Type i1, i32, i64, pointer;

  std::mutex mutex; // guards what follows
  /// Its slabs grow quickly, because `canHold` searches them all to see who owns a node.
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 4096, 4096, /*GrowthDelay=*/2> arena;
  llvm::DenseSet<const Node *, NodeHash> nodes;
  /// What builders were asked to do and could not. The verifier reports it.
  Diagnostics misuse;
};

/// Whether `word` is valid in a field of kind `storage`: a name, type or constant must be of that
/// kind and belong to the module. Safe for any word, even a pointer into a destroyed module.
bool canHold(const Module &module, Storage storage, Word word);

/// A field as a list: its elements, or its one word. Empty if the field is absent.
List<Word> wordsOf(Op op, unsigned field);

/// Appends the `.dvt` spelling of a type, and calls `spellPart` to append each type inside it.
/// Lists no more members once `out` is longer than `limit`.
void spellType(Type type, std::string &out, llvm::function_ref<void(Type)> spellPart,
               size_t limit = SIZE_MAX);

/// One more than the largest id of that kind in the top-level op that holds `op`.
inline size_t valueIdLimit(Op op) { return op.tables()->values.size(); }
inline size_t blockIdLimit(Op op) { return op.tables()->blocks.size(); }
inline size_t regionIdLimit(Op op) { return op.tables()->regions.size(); }

} // namespace davit::detail
