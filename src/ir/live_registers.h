#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace passtrace::ir {

/// The most 32-bit registers of each kind that are live at once, each at its own worst point.
struct RegisterPressure {
  /// With the virtual registers that may become either a VGPR or an AGPR.
  uint32_t vgprs = 0;
  uint32_t agprs = 0;
  uint32_t sgprs = 0;

  bool operator==(const RegisterPressure&) const = default;
};

/// For the printed MIR of an AMDGPU function, with virtual registers, physical ones or both. Empty
/// for another target's, and while registers have no class yet.
std::optional<RegisterPressure> highestPressure(std::string_view mir);

} // namespace passtrace::ir
