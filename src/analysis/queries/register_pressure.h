#pragma once

#include "ir/live_registers.h"
#include "model/recording.h"
#include "support/json.h"

namespace passtrace {

class IrStore;

/// The pressure on each side of a step. A side is empty if it has no AMDGPU machine code, or if
/// that was not kept.
struct PressureChange {
  std::optional<ir::RegisterPressure> before, after;
};

/// Works out the register pressure of one process's steps from their MIR.
class PressureFinder {
public:
  PressureFinder(const Recording& recording, const Process& process);
  ~PressureFinder();

  /// Empty, and no IR is read, unless the process compiled for AMDGPU. Quickest for steps in order.
  std::optional<PressureChange> of(const Step& step);

private:
  std::optional<ir::RegisterPressure> at(UnitId unit, Moment moment);

  std::unique_ptr<IrStore> store_;
  std::map<const Change*, std::optional<ir::RegisterPressure>> known_;
};

/// Adds `register_pressure` and `register_pressure_before` to an open object.
void writeFields(Json& json, const PressureChange& change);

} // namespace passtrace
