#pragma once

#include "gpu/markers/memory_rules.h"
#include "support/json.h"

namespace passtrace::gpu {

struct BankWord {
  uint64_t address = 0;
  unsigned bank = 0;
  /// The other words that this phase wants from the bank. With any, the lanes take turns.
  unsigned rivals = 0;
};

struct LaneAccess {
  unsigned lane = 0;
  uint64_t address = 0;
  /// That of the lane's first word.
  unsigned bank = 0;
  /// Lanes conflict only within a phase.
  unsigned phase = 0;
  std::vector<BankWord> words;
};

/// The conflict cycles that are left when each row of the array is made longer.
struct Padding {
  uint64_t rowBytes = 0;
  uint64_t extraBytes = 0;
  uint64_t cycles = 0;
};

/// One wave's access to LDS, with what explains its conflict.
struct Conflict {
  uint64_t cycles = 0;
  unsigned banks = 0;
  unsigned wordsPerLane = 1;
  /// The active lanes, as the widest instruction serves them.
  std::vector<LaneAccess> lanes;
  /// In bytes: the distance between neighbouring lanes, if most have the same.
  std::optional<int64_t> stride;
  /// The smallest padding with the fewest cycles. Empty if none has fewer, or, without a stride,
  /// if none removes the conflict.
  std::optional<Padding> padding;
};

Conflict explainConflict(const AccessRules& rules, uint64_t exec, const LaneAddresses& addresses);

void writeJson(Json& json, const BankWord& word);
void writeJson(Json& json, const LaneAccess& access);
void writeJson(Json& json, const Padding& padding);
void writeJson(Json& json, const Conflict& conflict);

} // namespace passtrace::gpu
