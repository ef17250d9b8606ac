#pragma once

#include "model/ir_store.h"
#include "model/recording.h"

namespace passtrace {

/// A process and its IR, which are read side by side.
class ProcessWithIr {
public:
  ProcessWithIr(const Recording& recording, size_t process);
  ProcessWithIr(const ProcessWithIr&) = delete;
  ProcessWithIr& operator=(const ProcessWithIr&) = delete;

  IrStore& store() { return *store_; }

private:
  Process process_;
  std::optional<IrStore> store_;
};

} // namespace passtrace
