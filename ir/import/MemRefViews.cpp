// The ops of the `memref` dialect that give another view of the same elements. Each works out the
// view's address, sizes and strides; the result's type says which of them the value holds.
#include "ir/import/MemRef.h"

namespace davit::importer {
namespace {

/// The offsets, sizes and strides of a `memref.subview` or `memref.reinterpret_cast`.
struct Window {
  explicit Window(OpReader &op) {
    const auto groups = op.segments(4);
    offsets = mixedValues(op, op.require("static_offsets").integers(), groups[1]);
    shape = op.require("static_sizes").integers();
    sizes = mixedValues(op, shape, groups[2]);
    strides = mixedValues(op, op.require("static_strides").integers(), groups[3]);
    if (sizes.size() != strides.size())
      op.fail("expected as many strides as dimensions");
  }

  llvm::SmallVector<int64_t> shape;
  PerDimension offsets, sizes, strides;
};

/// For a collapse or an expansion: how many dimensions of the longer shape each group holds.
llvm::SmallVector<size_t, 4> groupLengths(OpReader &op, size_t longerRank) {
  llvm::SmallVector<size_t, 4> lengths;
  int64_t next = 0;
  bool isInOrder = true;
  for (const Attr group : op.require("reassociation").elements()) {
    const llvm::SmallVector<int64_t> dimensions = group.integers();
    isInOrder &= !dimensions.empty();
    for (const int64_t dimension : dimensions)
      isInOrder &= dimension == next++;
    lengths.push_back(dimensions.size());
  }
  // Dimensions of size 1 may also collapse into none at all.
  if (!isInOrder || (next != 0 && size_t(next) != longerRank))
    op.fail("the groups must list all dimensions in order");
  return lengths;
}

/// The start of the buffer that the memref is a view of.
Value baseOf(OpReader &op, const MemRef &memref) {
  if (memref.type.offset == MemRefType::dynamic)
    op.fail("the buffer behind a memref with a dynamic offset is not known; leave views as "
            "'memref.subview', without 'expand-strided-metadata'");
  if (op.failed() || memref.type.offset == 0)
    return memref.address;
  return op.builder.createGep(memref.type.element, memref.address,
                              op.builder.i64(-memref.type.offset));
}

void readCast(OpReader &op) {
  if (const MemRef memref = memRefOperand(op, 0); op.hasOperands(1))
    defineMemRef(op, memref);
}

void readSubview(OpReader &op) {
  const MemRef whole = memRefOperand(op, 0);
  const Window window(op);
  MemRef part{resultMemRef(op), elementAddress(op, whole, window.offsets)};
  llvm::ArrayRef<int64_t> wanted = part.type.shape;
  for (const auto [fixed, size, step, stride] :
       llvm::zip(window.shape, window.sizes, window.strides, whole.allStrides(op.builder))) {
    // The result may leave out dimensions of size 1. Which ones makes no difference.
    if (fixed == 1 && (wanted.empty() || wanted.front() != 1))
      continue;
    wanted = wanted.drop_front(wanted.empty() ? 0 : 1);
    part.sizes.push_back(size);
    part.strides.push_back(multiply(op.builder, step, stride));
  }
  defineMemRef(op, part);
}

void readCollapse(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  const auto lengths = groupLengths(op, memref.sizes.size());
  if (!op.hasOperands(1))
    return;
  Builder &builder = op.builder;
  MemRef collapsed{resultMemRef(op), memref.address};
  size_t first = 0;
  for (const size_t length : lengths) {
    Value &size = collapsed.sizes.emplace_back(memref.sizes[first]);
    if (!memref.strides.empty())
      collapsed.strides.push_back(memref.strides[first]);
    for (size_t inner = first + 1; inner < first + length; ++inner) {
      size = multiply(builder, size, memref.sizes[inner]);
      if (memref.strides.empty())
        continue;
      // The group takes its innermost stride. Dimensions of size 1 are skipped: theirs is
      // arbitrary.
      const Value isUnit =
          builder.createICmp(IntPredicate::Eq, memref.sizes[inner], builder.i64(1));
      collapsed.strides.back() =
          builder.createSelect(isUnit, collapsed.strides.back(), memref.strides[inner]);
    }
    first += length;
  }
  defineMemRef(op, collapsed);
}

void readExpand(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  if (op.failed())
    return;
  MemRef expanded{resultMemRef(op), memref.address};
  expanded.sizes = mixedValues(op, op.require("static_output_shape").integers(),
                               llvm::ArrayRef(op.operands).drop_front());
  const auto lengths = groupLengths(op, expanded.sizes.size());
  if (lengths.size() != memref.sizes.size())
    op.fail("expected one group for each dimension of the operand");
  if (op.failed())
    return;
  for (const auto [length, stride] : llvm::zip(lengths, memref.strides)) {
    const size_t first = expanded.strides.size();
    expanded.strides.append(length, stride);
    for (size_t inner = first + length - 1; inner > first; --inner)
      expanded.strides[inner - 1] =
          multiply(op.builder, expanded.strides[inner], expanded.sizes[inner]);
  }
  defineMemRef(op, expanded);
}

void readReinterpret(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  const Window window(op);
  if (window.offsets.size() != 1)
    op.fail("expected a single offset");
  const Value base = baseOf(op, memref);
  if (op.failed())
    return;
  defineMemRef(op, {resultMemRef(op),
                    op.builder.createGep(memref.type.element, base, window.offsets[0]),
                    window.sizes, window.strides});
}

void readMetadata(OpReader &op) {
  const MemRef memref = memRefOperand(op, 0);
  const Value base = baseOf(op, memref);
  if (!op.hasOperands(1) || !op.hasResults(2 + 2 * memref.sizes.size()))
    return;
  llvm::SmallVector<Value> results{memRefValue(op, {{}, base}, op.syntax.resultTypes[0]),
                                   op.builder.i64(memref.type.offset)};
  llvm::append_range(results, memref.sizes);
  llvm::append_range(results, memref.allStrides(op.builder));
  if (!op.failed())
    op.defineResults(results);
}

constexpr OpRule rules[] = {
    {"memref.cast", OpCode::InsertValue, "", readCast},
    {"memref.subview", OpCode::Gep, "", readSubview},
    {"memref.collapse_shape", OpCode::InsertValue, "", readCollapse},
    {"memref.expand_shape", OpCode::InsertValue, "", readExpand},
    {"memref.reinterpret_cast", OpCode::Gep, "", readReinterpret},
    {"memref.extract_strided_metadata", OpCode::ExtractValue, "", readMetadata},
};

} // namespace

std::span<const OpRule> memRefViewRules() { return rules; }

} // namespace davit::importer
