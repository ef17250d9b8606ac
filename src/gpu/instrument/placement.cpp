#include "gpu/instrument/placement.h"

#include "gpu/instrument/source_markers.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

/// No marker is moved across these, and no lock is held across them.
bool endsRuns(Instruction& instruction) {
  return instruction.isTerminator() || sourceMarkerAt(instruction) ||
         amdgcnIntrinsicName(instruction).starts_with("s.barrier") ||
         (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction));
}

/// The stretches of a function that hold accesses which are merged, by position.
class Runs {
public:
  Runs(Function& function, const EmittedCode& code) {
    std::vector<size_t> ends;
    for (Instruction& instruction : instructions(function)) {
      if (endsRuns(instruction))
        ends.push_back(order_.size());
      positions_[&instruction] = order_.size();
      order_.push_back(&instruction);
    }
    std::vector<std::pair<size_t, size_t>> spans;
    for (const Instruction* anchor : order_) {
      size_t first = positionOf(anchor), last = first;
      for (const Instruction* member : code.mergedWith(*anchor)) {
        first = std::min(first, positionOf(member));
        last = std::max(last, positionOf(member));
      }
      if (first != last && *std::ranges::lower_bound(ends, first) > last)
        spans.emplace_back(first, last);
    }
    std::ranges::sort(spans);
    for (const auto& [first, last] : spans)
      if (!runs_.empty() && first <= runs_.back().second)
        runs_.back().second = std::max(runs_.back().second, last);
      else
        runs_.emplace_back(first, last);
  }

  size_t positionOf(const Instruction* instruction) const { return positions_.lookup(instruction); }

  /// The first and the last instruction of the run that holds this one, or twice itself.
  std::pair<Instruction*, Instruction*> around(Instruction* instruction) const {
    const size_t position = positionOf(instruction);
    const auto run = partition_point(runs_, [&](const auto& run) { return run.second < position; });
    if (run == runs_.end() || run->first > position)
      return {instruction, instruction};
    return {order_[run->first], order_[run->second]};
  }

private:
  std::vector<Instruction*> order_;
  DenseMap<const Instruction*, size_t> positions_;
  std::vector<std::pair<size_t, size_t>> runs_;
};

bool isKnownBefore(const Site& site, const Instruction& place) {
  if (!site.access || (site.kind != Site::Addresses && !site.access->needsSpaceCheck))
    return true;
  const MemoryAccess& access = *site.access;
  return none_of(std::array{access.address, access.descriptor, access.scalarOffset, access.index},
                 [&](const Value* operand) {
                   const auto* source = dyn_cast_or_null<Instruction>(operand);
                   return source && source->getParent() == place.getParent() &&
                          !source->comesBefore(&place);
                 });
}

} // namespace

void placeAroundMerges(FunctionPlan& plan, const EmittedCode& code) {
  const Runs runs(*plan.function, code);
  for (Site& site : plan.sites) {
    const auto [first, last] = runs.around(site.instruction);
    site.comesAfter = site.comesAfter || !isKnownBefore(site, *first);
    site.instruction = site.comesAfter ? last : first;
  }
  const auto placeOf = [&](const Site& site) {
    return std::tuple(runs.positionOf(site.instruction), site.comesAfter,
                      site.kind == Site::Lock     ? 0
                      : site.kind == Site::Unlock ? 2
                                                  : 1);
  };
  std::ranges::stable_sort(plan.sites, {}, placeOf);
  // A run takes the lock once.
  const auto repeats = std::ranges::unique(plan.sites, [&](const Site& one, const Site& other) {
    return (one.kind == Site::Lock || one.kind == Site::Unlock) && placeOf(one) == placeOf(other);
  });
  plan.sites.erase(repeats.begin(), repeats.end());
}

} // namespace passtrace::gpu
