#include "gpu/report/conflict.h"

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>
#include <set>

namespace passtrace::gpu {
namespace {

constexpr unsigned mostPaddingElements = 16;
/// Anything shorter is a field of a structure rather than a row.
constexpr uint64_t shortestRow = 32;

std::vector<int64_t> stepsBetween(const std::vector<LaneAccess>& lanes) {
  std::vector<int64_t> steps;
  for (size_t i = 1; i < lanes.size(); ++i)
    steps.push_back(static_cast<int64_t>(lanes[i].address - lanes[i - 1].address));
  return steps;
}

std::optional<int64_t> usualStep(const std::vector<int64_t>& steps) {
  for (const int64_t step : steps)
    if (2 * static_cast<size_t>(std::ranges::count(steps, step)) > steps.size())
      return step;
  return std::nullopt;
}

/// The array's shape is not recorded, so its row length is inferred: from the stride, and from the
/// distances between the words that share a bank.
std::vector<uint64_t> likelyRowLengths(const Conflict& conflict) {
  std::vector<uint64_t> lengths;
  if (const uint64_t stride = std::abs(conflict.stride.value_or(0)); stride >= shortestRow)
    lengths.push_back(stride);
  uint64_t common = 0;
  std::map<std::pair<unsigned, unsigned>, int64_t> firstInBank;
  for (const LaneAccess& lane : conflict.lanes) {
    const auto word = static_cast<int64_t>(lane.address / bankBytes);
    const int64_t first = firstInBank.try_emplace({lane.phase, lane.bank}, word).first->second;
    common = std::gcd(common, std::abs(word - first) * bankBytes);
  }
  if (common != 0)
    lengths.push_back(common);
  return lengths;
}

std::optional<Padding> bestPadding(const AccessRules& rules, uint64_t exec,
                                   const Conflict& conflict) {
  // Padding keeps each lane's access aligned to its width.
  const uint64_t element = std::bit_ceil(conflict.wordsPerLane) * bankBytes;
  const uint64_t origin = std::ranges::min(conflict.lanes, {}, &LaneAccess::address).address;
  // Among irregular addresses, some padding saves a few cycles by luck.
  Padding best{.cycles = conflict.stride ? conflict.cycles : 1};
  for (const uint64_t row : likelyRowLengths(conflict))
    for (uint64_t extra = element; extra <= mostPaddingElements * element && extra < row;
         extra += element) {
      LaneAddresses padded{};
      for (const LaneAccess& lane : conflict.lanes)
        padded[lane.lane] = lane.address + (lane.address - origin) / row * extra;
      if (const uint64_t cycles = conflictCycles(rules, exec, padded); cycles < best.cycles)
        best = {row, extra, cycles};
    }
  return best.rowBytes != 0 ? std::optional(best) : std::nullopt;
}

std::vector<LaneAccess> lanesInBanks(const BankRule& rule, uint64_t exec,
                                     const LaneAddresses& addresses) {
  std::vector<LaneAccess> lanes;
  std::map<std::pair<unsigned, unsigned>, std::set<uint64_t>> wanted;
  for (unsigned lane = 0; lane < maxWaveSize; ++lane)
    for (unsigned phase = 0; phase < rule.phases.size(); ++phase) {
      if (((rule.phases[phase] & exec) >> lane & 1) == 0)
        continue;
      const uint64_t first = (addresses[lane] + rule.shift) / bankBytes;
      lanes.push_back({lane, addresses[lane], static_cast<unsigned>(first % rule.banks), phase});
      for (uint64_t word = first; word < first + rule.words; ++word) {
        const auto bank = static_cast<unsigned>(word % rule.banks);
        lanes.back().words.push_back({word * bankBytes, bank});
        wanted[{phase, bank}].insert(word);
      }
    }
  for (LaneAccess& lane : lanes)
    for (BankWord& word : lane.words)
      word.rivals = wanted[{lane.phase, word.bank}].size() - 1;
  return lanes;
}

} // namespace

Conflict explainConflict(const AccessRules& rules, uint64_t exec, const LaneAddresses& addresses) {
  const BankRule& rule = rules.instructions.front();
  Conflict conflict{.cycles = conflictCycles(rules, exec, addresses),
                    .banks = rule.banks,
                    .wordsPerLane = rule.words,
                    .lanes = lanesInBanks(rule, exec, addresses)};
  conflict.stride = usualStep(stepsBetween(conflict.lanes));
  if (conflict.cycles != 0)
    conflict.padding = bestPadding(rules, exec, conflict);
  return conflict;
}

void writeJson(Json& json, const BankWord& word) {
  json.beginObject()
      .field("address", word.address)
      .field("bank", word.bank)
      .field("rivals", word.rivals)
      .endObject();
}

void writeJson(Json& json, const LaneAccess& access) {
  json.beginObject()
      .field("lane", access.lane)
      .field("address", access.address)
      .field("bank", access.bank)
      .field("phase", access.phase)
      .field("words", access.words)
      .endObject();
}

void writeJson(Json& json, const Padding& padding) {
  json.beginObject()
      .field("row_bytes", padding.rowBytes)
      .field("extra_bytes", padding.extraBytes)
      .field("cycles", padding.cycles)
      .endObject();
}

void writeJson(Json& json, const Conflict& conflict) {
  json.beginObject()
      .field("cycles", conflict.cycles)
      .field("banks", conflict.banks)
      .field("words_per_lane", conflict.wordsPerLane)
      .field("stride", conflict.stride)
      .field("padding", conflict.padding)
      .field("lanes", conflict.lanes)
      .endObject();
}

} // namespace passtrace::gpu
