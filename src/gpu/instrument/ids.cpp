#include "gpu/instrument/ids.h"

#include "gpu/instrument/target.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Support/xxhash.h>

#include <cmath>
#include <set>

namespace passtrace::gpu {
namespace {

using namespace llvm;

constexpr uint32_t idsPerRange = largestShortId + 1;

/// How often each entry's marker runs, taking a loop for 8 rounds.
std::vector<double> estimateUse(const Plan& plan) {
  std::vector<double> use(plan.entries.size());
  for (const auto& [function, sites] : plan.functions) {
    const DominatorTree dominators(*function);
    const LoopInfo loops(dominators);
    for (const Site& site : sites)
      for (const std::optional<EntryIndex> entry : {site.entry, site.compactEntry})
        if (entry)
          use[*entry] += std::pow(8.0, loops.getLoopDepth(site.instruction->getParent()));
  }
  return use;
}

/// Moves the `count` most used entries to the front, and otherwise keeps the order.
void favourMostUsed(std::vector<EntryIndex>& order, size_t count, const Plan& plan) {
  const std::vector<double> use = estimateUse(plan);
  const auto rest = order.begin() + count;
  std::nth_element(order.begin(), rest, order.end(), [&](EntryIndex left, EntryIndex right) {
    return use[left] != use[right] ? use[left] > use[right] : left < right;
  });
  std::sort(order.begin(), rest);
  std::sort(rest, order.end());
}

/// The start of a range that depends on which module this is, and leaves room for `count` ids.
uint64_t hashedFirstId(const Module& module, size_t count, uint32_t largest) {
  std::string identity = module.getSourceFileName();
  for (const GlobalValue& symbol : module.global_values())
    identity.append(" ").append(symbol.getName());
  const uint64_t ranges = (uint64_t{largest} + 1) / idsPerRange;
  const uint64_t needed = divideCeil(count, idsPerRange);
  // The first range is left to numeric markers.
  return ranges > needed ? (1 + xxh3_64bits(identity) % (ranges - needed)) * idsPerRange : 1;
}

void claimRange(Module& module, uint32_t range) {
  // The linker's message shows only this name.
  const std::string name = "__passtrace_marker_ids_from_" + std::to_string(range * idsPerRange) +
                           "_collide__set_" + variables::firstId + "_to_hash";
  Type* byte = Type::getInt8Ty(module.getContext());
  auto* claim = new GlobalVariable(module, byte, true, GlobalValue::ExternalLinkage,
                                   Constant::getNullValue(byte), name, nullptr,
                                   GlobalValue::NotThreadLocal, GlobalSpace);
  claim->setVisibility(GlobalValue::HiddenVisibility);
}

} // namespace

Error assignIds(Module& module, Plan& plan, const Settings& settings, bool hasShortForm) {
  std::vector<EntryIndex> order;
  std::set<uint64_t> numericIds;
  for (EntryIndex i = 0; i < plan.entries.size(); ++i) {
    if (plan.entries[i].id)
      numericIds.insert(plan.entries[i].id);
    else
      order.push_back(i);
  }

  const uint32_t largest = largestId(settings.clockBits);
  uint64_t next = settings.idStart == IdStart::Hashed
                      ? hashedFirstId(module, plan.entries.size(), largest)
                      : settings.firstId;
  size_t shortIds = 0;
  for (uint64_t id = next; hasShortForm && id <= largestShortId; ++id)
    shortIds += !numericIds.contains(id);
  if (shortIds && shortIds < order.size())
    favourMostUsed(order, shortIds, plan);

  uint64_t highest = numericIds.empty() ? 0 : *numericIds.rbegin();
  std::set<uint32_t> ranges;
  for (const EntryIndex index : order) {
    while (numericIds.contains(next))
      ++next;
    highest = std::max(highest, next);
    ranges.insert(next / idsPerRange);
    plan.entries[index].id = next++;
  }
  if (highest > largest)
    return createStringError(inconvertibleErrorCode(),
                             "marker ids go up to " + Twine(highest) + ", and only " +
                                 Twine(largest) + " fit; lower " +
                                 (settings.clockBits ? variables::clockBits : variables::firstId));

  for (const uint32_t range : ranges)
    claimRange(module, range);
  for (const FunctionPlan& function : plan.functions)
    for (const Site& site : function.sites)
      if (site.compactEntry)
        plan.entries[*site.compactEntry].fullId = plan.entries[*site.entry].id;
  return Error::success();
}

} // namespace passtrace::gpu
