#pragma once

#include "format/stream.h"
#include "gpu/decode/decoded_dispatch.h"
#include "gpu/decode/workgroups.h"

#include <filesystem>
#include <map>
#include <set>

namespace passtrace::gpu {

struct DispatchInfo {
  std::string name;
  /// "gpu run" or "gpu decode".
  std::string tool;
  std::string_view clock;
  std::string target;
  /// Where else than in the working and the compiler's folder to look for source files.
  std::filesystem::path sourceFolder;
};

struct WaveInfo {
  std::string name;
  std::string kernel;
  uint32_t engine = 0;
  uint32_t unit = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  /// Added to the time of each event.
  uint64_t timeOffset = 0;
};

/// Sums up the waves of one dispatch, and writes it as one process of a recording.
class DispatchWriter {
public:
  DispatchWriter(const std::filesystem::path& recording, DispatchInfo info);

  void addWave(const WaveInfo& info, const DecodedWave& wave);
  /// Measures the skew at the barriers of waves that have been added.
  void addWorkgroup(std::span<const WaveAtBarriers> waves);
  void addInstruction(const InstructionRecord& instruction);
  /// Does nothing for a count of 0.
  void addCaveat(std::string_view name, std::string_view explanation, uint64_t count = 1);
  /// For a record about the whole dispatch.
  template <typename Record> void write(Record record) { main_.write(std::move(record)); }
  /// Keeps a copy of a source file, if it can be found.
  void writeSource(const std::string& file, const std::string& compileFolder);
  uint64_t waves() const { return waves_; }
  uint64_t records() const { return records_; }
  /// Returns the dispatch's totals.
  DecodedDispatch finish();

private:
  struct SiteState {
    uint32_t index = 0;
    const Codebook* codebook = nullptr;
    uint32_t id = 0;
    /// Null for an unknown id.
    const Meaning* meaning = nullptr;
    PassId pass{};
    uint64_t count = 0;
    ScopeTimeRecord time;
    SkewRecord skew;
    AccessTotals accesses;
  };
  struct Kernel {
    PassId pass{};
    UnitId unit{};
  };
  using Lifetimes = std::vector<std::pair<uint64_t, uint64_t>>;

  SiteState& site(const Codebook& codebook, uint32_t id);
  static std::string nameOf(const SiteState& site);
  PassId passOf(SiteState& site);
  const Kernel& kernel(const std::string& symbol);
  void addEvents(const WaveInfo& info, const DecodedWave& wave, format::Stream* timeline);
  void addBackEndCaveats();
  void writeSite(const SiteState& site);
  void writeOccupancy(DecodedDispatch& dispatch);

  DispatchInfo info_;
  format::ProcessWriter file_;
  format::Stream main_;
  std::map<std::pair<const Codebook*, uint32_t>, SiteState> sites_;
  std::array<SiteState*, 1024> recentSites_{};
  size_t unknownSites_ = 0;
  std::map<std::string, Kernel> kernels_;
  std::map<std::pair<uint32_t, uint32_t>, Lifetimes> computeUnits_;
  std::set<std::string> sourcesTried_;
  uint64_t waves_ = 0;
  uint64_t tracedWaves_ = 0;
  uint64_t records_ = 0;
  uint64_t timelineEvents_ = 0;
  std::vector<Caveat> caveats_;
};

} // namespace passtrace::gpu
