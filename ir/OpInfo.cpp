// The generated op tables, and look-ups in them.

#include <davit/OpInfo.h>

#include <algorithm>
#include <array>
#include <cassert>

namespace davit {
namespace {

#include "ir/generated/Tables.inc"

constexpr auto opsByName = [] {
  std::array<const OpInfo *, std::size(opTable)> sorted{};
  for (size_t i = 0; i < sorted.size(); ++i)
    sorted[i] = &opTable[i];
  std::ranges::sort(sorted, {}, &OpInfo::name);
  return sorted;
}();

} // namespace

std::span<const OpInfo> allOps() { return opTable; }

const OpInfo &opInfo(OpCode code) {
  assert(size_t(code) < std::size(opTable) && "unknown op code");
  return opTable[size_t(code)];
}

const OpInfo *findOp(std::string_view name) {
  const auto *found = std::ranges::lower_bound(opsByName, name, {}, &OpInfo::name);
  return found != opsByName.end() && (*found)->name == name ? *found : nullptr;
}

std::optional<unsigned> OpInfo::findField(std::string_view fieldName) const {
  const auto found = std::ranges::find(fields, fieldName, &FieldInfo::name);
  return found == fields.end() ? std::nullopt : std::optional(unsigned(found - fields.begin()));
}

const ClauseInfo *OpInfo::findClause(ClauseCode clause) const {
  for (const ClauseInfo &candidate : clauses)
    if (candidate.code == clause)
      return &candidate;
  return nullptr;
}

} // namespace davit
