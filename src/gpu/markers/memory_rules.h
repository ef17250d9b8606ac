#pragma once

#include "gpu/markers/address_block.h"
#include "gpu/markers/emitted.h"

#include <string_view>
#include <vector>

/// Published rules for LDS banks and cache lines. None of them has been checked on a GPU.
namespace passtrace::gpu {

constexpr unsigned bankBytes = 4;
/// What an access counts as when its width is unknown.
constexpr unsigned assumedAccessBytes = 4;

using LaneAddresses = std::array<uint64_t, maxWaveSize>;

/// How the LDS serves one instruction.
struct BankRule {
  unsigned banks = 32;
  /// Words for each lane.
  unsigned words = 1;
  /// Each is a mask of the lanes that are served together, and so can conflict.
  std::vector<uint64_t> phases;
  /// How many instructions of this width the access takes.
  unsigned repeats = 1;
  /// Bytes to add to each address. Whole words would move all lanes alike, and change no conflict.
  unsigned shift = 0;
};

/// The bytes that one instruction touches, from each lane's address.
struct Extent {
  int32_t offset = 0;
  uint32_t bytes = 0;
};

/// The rules for one site on one target.
struct AccessRules {
  /// For LDS, the widest first.
  std::vector<BankRule> instructions;
  /// For other memory.
  std::vector<Extent> extents;
  unsigned lineBytes = 128;
  /// That of the widest instruction.
  unsigned accessBytes = assumedAccessBytes;
  /// The width is unknown, or the target, wave size or operation has no published rule.
  bool isAssumed = false;
};

/// `target` is a name such as "gfx942", or a family such as "gfx11". Where the emitted
/// instructions are not known, the access counts as one, which in LDS is split after 128 bits.
AccessRules rulesFor(std::string_view target, unsigned waveSize, const Access& access,
                     std::span<const EmittedInstruction> emitted = {});

/// In each phase, the most distinct words in one bank, less 1, summed over the phases.
uint64_t conflictCycles(const AccessRules& rules, uint64_t exec, const LaneAddresses& addresses);

struct CacheLines {
  uint64_t touched = 0;
  /// The lines that the same bytes would fill if they lay together and aligned.
  uint64_t ideal = 0;
};

/// For a global or buffer access, summed over its instructions.
CacheLines cacheLines(const AccessRules& rules, const AddressBlock& block);

} // namespace passtrace::gpu
