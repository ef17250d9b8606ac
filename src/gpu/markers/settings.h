#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace passtrace::gpu {

/// Which waves emit markers: one bit for each value of a hardware id.
struct Scope {
  static constexpr uint32_t any = UINT32_MAX;
  static constexpr Scope all() { return {.computeUnits = any}; }

  uint32_t waves = any;
  uint32_t simds = any;
  uint32_t computeUnits = 0x3;
  uint32_t workgroups = any;
};

/// What keeps memory operations from moving across a marker.
enum class Ordering { None, Asm, Fence };

/// `--memory N:M`
struct MemoryGrouping {
  uint32_t maxOperations = 1;
  uint32_t maxGap = 0;
};

struct FunctionThreshold {
  uint32_t size = 0;
  bool isCost = false;
};

enum class IdStart {
  /// From a hash where the compiler is known to link modules together, and otherwise from 1.
  Automatic,
  Hashed,
  Given
};

/// What to instrument, and how.
struct Settings {
  bool barriers = false;
  std::optional<MemoryGrouping> memoryGroups;
  bool ldsSites = false;
  bool serializeLds = false;
  std::optional<FunctionThreshold> functions;
  bool memoryAddresses = false;
  bool ldsAddresses = false;
  bool compact = false;

  /// A LIST of kernel names. Empty selects all.
  std::string kernels;
  Scope scope;
  Ordering ordering = Ordering::Fence;
  uint32_t clockBits = 0;
  uint32_t clockShift = 4;
  /// One id for each name, as AMD's pass gives, in place of one for each site.
  bool sharedIds = false;
  IdStart idStart = IdStart::Automatic;
  uint32_t firstId = 1;

  /// Whether the plugin compiles each kernel with and without markers, to print what they cost.
  bool reportResources = false;
};

/// The environment variables that carry the settings into a compiler.
namespace variables {
constexpr const char* barriers = "SQTT_INSTRUMENT_BARRIERS";
constexpr const char* memory = "SQTT_INSTRUMENT_MEMORY";
constexpr const char* functions = "SQTT_INSTRUMENT_FUNCTIONS";
constexpr const char* addresses = "SQTT_TRACE_ADDRESSES";
constexpr const char* scopeWave = "SQTT_SCOPE_WAVE";
constexpr const char* scopeSimd = "SQTT_SCOPE_SIMD";
constexpr const char* scopeCu = "SQTT_SCOPE_CU";
constexpr const char* scopeWorkgroup = "SQTT_SCOPE_WG";
constexpr const char* ordering = "SQTT_MEM_BARRIER";
constexpr const char* clockBits = "SQTT_SHADER_CLOCK_BITS";
constexpr const char* clockShift = "SQTT_SHADER_CLOCK_SHIFT";
constexpr const char* lds = "PASSTRACE_GPU_LDS";
constexpr const char* serializeLds = "PASSTRACE_GPU_LDS_SERIALIZE";
constexpr const char* compact = "PASSTRACE_GPU_COMPACT";
constexpr const char* kernels = "PASSTRACE_GPU_KERNELS";
constexpr const char* ids = "PASSTRACE_GPU_IDS";
constexpr const char* firstId = "PASSTRACE_GPU_FIRST_ID";
constexpr const char* resources = "PASSTRACE_GPU_RESOURCES";
} // namespace variables

/// A setting's value, empty if it has none, and the name by which the user knows it.
struct SettingText {
  std::string name;
  std::string value;
};
using SettingLookup = std::function<SettingText(const char* variable)>;

SettingText settingFromEnvironment(const char* variable);

struct ParsedSettings {
  Settings settings;
  /// Names the first bad or conflicting setting. Empty if there is none.
  std::string error;
};

ParsedSettings parseSettings(const SettingLookup& lookup);

} // namespace passtrace::gpu
