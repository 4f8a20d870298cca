#include "runtime-shims/maps/Lookahead.h"

namespace davit::maps {
namespace {

/// One dependence of a job whose marker has not ended.
struct Use {
  Creator creator;
  const void *address;
  bool writes;
  Task *marker;
  /// The head of the marker's successor list, as it was after the last recorded job was added.
  const void *successors;

  bool concerns(Creator other, const Dependence &dependence) const {
    return address == dependence.address && creator == other;
  }
  bool isUndisturbed() const { return __kmpc_task_get_successors(marker) == successors; }
};

/// Bounds the chains of markers, which libomp releases by recursion in a team of one.
constexpr int mostUses = 512;

/// The first `held` entries are valid. `added` counts all entries since the table was last empty.
Use table[mostUses];
int held = 0, added = 0;

std::span<Use> uses() { return {table, size_t(held)}; }

template <typename Test> void dropUses(const Test &test) {
  held = int(std::remove_if(table, table + held, test) - table);
}

bool isKnown(Creator creator, const Dependence &dependence) {
  bool hasWriter = false;
  for (const Use &use : uses()) {
    if (!use.concerns(creator, dependence))
      continue;
    if (!use.isUndisturbed())
      return false;
    hasWriter |= use.writes;
  }
  return hasWriter;
}

bool writes(const Dependence &dependence) { return dependence.kind == Dependence::Inout; }

void follow(Job &job, Job &earlier) {
  if (earlier.isDone)
    return;
  earlier.followers.add(&job);
  ++job.obstacles;
}

} // namespace

Lookahead::Lookahead(Job &job, Creator creator, std::span<const Dependence> dependences)
    : creator(creator), isRecordable(std::ranges::all_of(dependences, [](const Dependence &each) {
        return writes(each) || each.kind == Dependence::In;
      })) {
  const JobLock lock;
  for (const Dependence &dependence : dependences)
    (isRecordable && isKnown(creator, dependence) ? known : leftOver).add(dependence);
  for (const Dependence &dependence : known)
    for (const Use &use : uses())
      if (use.concerns(creator, dependence) && (use.writes || writes(dependence)))
        follow(job, *use.marker->job);
}

void Lookahead::record(Task *marker, const JobLock &) {
  if (!isRecordable)
    return;
  for (const Dependence &dependence : known)
    for (const Use &use : uses())
      if (use.concerns(creator, dependence))
        for (Use &sibling : uses())
          if (sibling.marker == use.marker)
            sibling.successors = __kmpc_task_get_successors(use.marker);

  added = held == 0 ? 0 : added;
  const auto add = [&](const Dependence &dependence, bool isNew) {
    if (isNew)
      dropUses([&](const Use &use) { return use.concerns(creator, dependence); });
    if (added++ < mostUses)
      table[held++] = {creator, dependence.address, writes(dependence), marker, nullptr};
    else
      held = 0;
  };
  for (const Dependence &dependence : known)
    add(dependence, writes(dependence));
  for (const Dependence &dependence : leftOver)
    add(dependence, true);
}

void Lookahead::forget(const Task *marker, const JobLock &) {
  dropUses([&](const Use &use) { return use.marker == marker; });
}

void Lookahead::forgetAll(const JobLock &) { held = 0; }

} // namespace davit::maps
