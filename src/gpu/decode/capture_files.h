#pragma once

#include "format/process_file.h"
#include "gpu/markers/table.h"

#include <filesystem>
#include <functional>
#include <map>

/// The JSON files in one `ui_output_agent_*_dispatch_*` folder of rocprofv3.
namespace passtrace::gpu {

/// Where a wave runs within a shader engine.
struct Slot {
  uint32_t unit = 0;
  uint32_t simd = 0;
  uint32_t index = 0;

  auto operator<=>(const Slot&) const = default;
};

struct OccupancyEvent {
  uint64_t time = 0;
  Slot slot;
  bool isStart = false;
  uint64_t kernel = 0;
  /// Later versions say which of the compute unit's workgroups the wave belongs to.
  uint64_t workgroup = 0;
};

struct ClockSample {
  uint64_t shaderClock = 0;
  uint64_t realTime = 0;
};

struct EngineFiles {
  std::vector<std::filesystem::path> shaderData;
  std::vector<OccupancyEvent> occupancy;
  std::vector<ClockSample> clock;
};

struct CodeLine {
  /// An instruction, or "; " and a symbol.
  std::string text;
  std::string source;
  uint64_t codeObject = 0;
  uint64_t address = 0;
  uint64_t hits = 0;
  uint64_t latency = 0;
  uint64_t stall = 0;
  uint64_t idle = 0;
};

struct DispatchFiles {
  /// The major number of the GPU's generation, or 0.
  unsigned generation = 0;
  /// `gpu run --att` wrote it, so its times are not cycles.
  bool countsInstructions = false;
  std::map<uint32_t, EngineFiles> engines;
  std::map<uint64_t, std::string> kernelNames;
  std::vector<CodeLine> code;
  /// What code.json repeats of each code object's table.
  std::map<uint64_t, MarkerTable> tables;
  bool listsPayloads = false;
  std::vector<Caveat> caveats;
};

/// Reads all but the shader data. Throws an Error for a file that is not JSON.
DispatchFiles readDispatchFiles(const std::filesystem::path& folder);

struct ShaderRecord {
  uint64_t time = 0;
  uint32_t value = 0;
  Slot slot;
};

/// Returns whether to go on.
using TakeRecords = std::function<bool(std::span<const ShaderRecord>)>;

/// Streams an engine's records, without those of the trap handler. Damage becomes caveats.
void readShaderData(const EngineFiles& engine, const TakeRecords& take,
                    std::vector<Caveat>& caveats);

} // namespace passtrace::gpu
