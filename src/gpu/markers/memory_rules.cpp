#include "gpu/markers/memory_rules.h"

#include <algorithm>
#include <bit>

namespace passtrace::gpu {
namespace {

constexpr unsigned widestInstruction = 16;

/// The lanes of a phase: a run of that many, or one of two interleavings of each 32 lanes.
enum Grouping : unsigned { Unknown = 0, PairsOfFour = 1, HalvesOfSixteen = 2 };

struct Serving {
  unsigned grouping = Unknown;
  unsigned banks = 32;
};

struct TargetRules {
  unsigned waveSize;
  /// For 32, 64 and 128 bits.
  std::array<Serving, 3> reads;
  std::array<Serving, 3> writes;
  unsigned lineBytes;
};

constexpr TargetRules gfx942{64, {{{32}, {16}, {PairsOfFour}}}, {{{32}, {16}, {8}}}, 128};
constexpr TargetRules gfx950{
    64, {{{64, 64}, {32, 64}, {HalvesOfSixteen, 64}}}, {{{}, {16}, {}}}, 128};
constexpr TargetRules gfx1100{32, {{{32}, {16}, {PairsOfFour}}}, {}, 128};
constexpr TargetRules gfx1201{32, {{{32}, {16}, {8}}}, {}, 256};

const TargetRules& nearestRules(std::string_view target) {
  if (target == "gfx950")
    return gfx950;
  if (target.starts_with("gfx12"))
    return gfx1201;
  return target.starts_with("gfx1") ? gfx1100 : gfx942;
}

bool hasOwnRules(std::string_view target) {
  return target == "gfx90a" || target == "gfx942" || target == "gfx950" || target == "gfx1100" ||
         target == "gfx1201";
}

std::vector<uint64_t> phasesOf(unsigned grouping, unsigned waveSize) {
  std::vector<uint64_t> phases;
  if (grouping == PairsOfFour)
    phases = {0x00f0000f, 0x000f00f0, 0xf0000f00, 0x0f00f000};
  else if (grouping == HalvesOfSixteen)
    phases = {0x0ff0f00f, 0xf00f0ff0};
  if (phases.empty())
    for (unsigned first = 0; first < waveSize; first += grouping)
      phases.push_back(~uint64_t{0} >> (maxWaveSize - grouping) << first);
  else if (waveSize == 64)
    for (size_t i = 0, count = phases.size(); i < count; ++i)
      phases.push_back(phases[i] << 32);
  return phases;
}

unsigned mostWordsInOneBank(const BankRule& rule, uint64_t lanes, const LaneAddresses& addresses) {
  // A lane has at most one word in each bank, and there are no more banks than lanes.
  std::array<std::array<uint32_t, maxWaveSize>, maxWaveSize> wordsByDepth;
  std::array<uint8_t, maxWaveSize> depths{};
  unsigned most = 1;
  for (; lanes != 0; lanes &= lanes - 1) {
    const auto first =
        static_cast<uint32_t>((addresses[std::countr_zero(lanes)] + rule.shift) / bankBytes);
    for (uint32_t word = first; word < first + rule.words; ++word) {
      const unsigned bank = word & (rule.banks - 1);
      unsigned depth = 0;
      while (depth < depths[bank] && wordsByDepth[depth][bank] != word)
        ++depth;
      if (depth < depths[bank])
        continue;
      wordsByDepth[depth][bank] = word;
      most = std::max<unsigned>(most, ++depths[bank]);
    }
  }
  return most;
}

} // namespace

AccessRules rulesFor(std::string_view target, unsigned waveSize, const Access& access,
                     std::span<const EmittedInstruction> emitted) {
  const TargetRules& published = nearestRules(target);
  AccessRules rules{
      .lineBytes = published.lineBytes, .accessBytes = 0, .isAssumed = !hasOwnRules(target)};
  const EmittedInstruction whole{.bytes = access.bytes != 0 ? access.bytes : assumedAccessBytes,
                                 .isAssumed = access.bytes == 0};
  if (access.space == Space::Lds)
    rules.isAssumed |= waveSize != published.waveSize || access.operation == Operation::Atomic;

  const auto addInstructions = [&](unsigned bytes, unsigned repeats, unsigned shift) {
    const unsigned words = (bytes + bankBytes - 1) / bankBytes;
    for (BankRule& rule : rules.instructions)
      if (rule.words == words && rule.shift == shift) {
        rule.repeats += repeats;
        return;
      }
    const unsigned width = std::bit_width(words - 1);
    Serving serving =
        (access.operation == Operation::Load ? published.reads : published.writes)[width];
    rules.isAssumed |= serving.grouping == Unknown || words == 3;
    if (serving.grouping == Unknown)
      serving = published.reads[width];
    rules.instructions.push_back(
        {serving.banks, words, phasesOf(serving.grouping, waveSize), repeats, shift});
  };
  for (const auto& [name, offset, bytes, parts, isAssumed] :
       emitted.empty() ? std::span(&whole, 1) : emitted) {
    rules.accessBytes = std::max(rules.accessBytes, bytes);
    rules.isAssumed |= isAssumed;
    if (access.space != Space::Lds) {
      rules.extents.push_back({offset, bytes});
      continue;
    }
    const unsigned shift = static_cast<unsigned>(offset) % bankBytes;
    if (bytes >= widestInstruction)
      addInstructions(widestInstruction, bytes / widestInstruction * parts, shift);
    if (bytes % widestInstruction != 0)
      addInstructions(bytes % widestInstruction, parts, shift);
  }
  std::ranges::stable_sort(rules.instructions, std::greater(), &BankRule::words);
  return rules;
}

uint64_t conflictCycles(const AccessRules& rules, uint64_t exec, const LaneAddresses& addresses) {
  // The later pieces of a wide access move every lane by the same amount, which keeps the
  // conflicts.
  uint64_t cycles = 0;
  for (const BankRule& rule : rules.instructions)
    for (const uint64_t phase : rule.phases)
      cycles += uint64_t{rule.repeats} * (mostWordsInOneBank(rule, phase & exec, addresses) - 1);
  return cycles;
}

CacheLines cacheLines(const AccessRules& rules, const AddressBlock& block) {
  const uint64_t base = block.descriptor % (uint64_t{1} << 48) + block.scalarOffset;
  const uint64_t stride = block.descriptor >> 48 & 0x3fff;
  LaneAddresses sorted;
  auto end = sorted.begin();
  for (uint64_t lanes = block.exec; lanes != 0; lanes &= lanes - 1) {
    const unsigned lane = std::countr_zero(lanes);
    *end++ = base + block.addresses[lane] + block.indices[lane] * stride;
  }
  if (!std::is_sorted(sorted.begin(), end))
    std::sort(sorted.begin(), end);

  const unsigned lineBits = std::countr_zero(rules.lineBytes);
  CacheLines lines;
  for (const Extent& extent : rules.extents) {
    uint64_t bytes = 0;
    uint64_t nextByte = 0;
    uint64_t nextLine = 0;
    for (auto address = sorted.begin(); address != end; ++address) {
      const uint64_t firstByte = *address + extent.offset;
      const uint64_t endByte = firstByte + extent.bytes;
      const uint64_t endLine = ((endByte - 1) >> lineBits) + 1;
      bytes += endByte - std::max(firstByte, nextByte);
      lines.touched += endLine - std::max(firstByte >> lineBits, nextLine);
      nextByte = endByte;
      nextLine = endLine;
    }
    lines.ideal += (bytes + rules.lineBytes - 1) >> lineBits;
  }
  return lines;
}

} // namespace passtrace::gpu
