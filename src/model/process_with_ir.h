#pragma once

#include "model/ir_store.h"
#include "model/recording.h"

namespace passtrace {

/// A process and its IR, which are read side by side.
class ProcessWithIr {
public:
  ProcessWithIr(const Recording& recording, size_t process);
  /// With one step alone, whose index is then 0. See `loadOneStep`.
  ProcessWithIr(const Recording& recording, StepLocation step, ReadUntil until);
  ProcessWithIr(const ProcessWithIr&) = delete;
  ProcessWithIr& operator=(const ProcessWithIr&) = delete;

  IrStore& store() { return *store_; }

private:
  ProcessWithIr(const format::ProcessFile& file, const std::function<Process()>& load);

  Process process_;
  std::optional<IrStore> store_;
};

} // namespace passtrace
