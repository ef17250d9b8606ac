#include "gpu/decode/engine_decoder.h"

#include <fmt/core.h>

#include <future>
#include <utility>

namespace passtrace::gpu {
namespace {

constexpr size_t largestWorkgroup = 1024;
constexpr size_t recordsPerBatch = 256;
constexpr size_t recordsPerHandOver = 50'000;
constexpr std::string_view unknownKernel = "(unknown kernel)";

struct WaveLaunch {
  uint64_t start = 0;
  std::optional<uint64_t> end;
  uint64_t kernel = 0;
  uint64_t workgroup = 0;
  /// False for a wave that was running when the trace began, or whose launch was lost.
  bool isSeen = true;
};

/// The waves that used one slot, one after another.
struct SlotState {
  Slot slot;
  /// The first stands for whatever ran before the first launch that was seen.
  std::vector<WaveLaunch> launches{{.isSeen = false}};
  size_t current = 0;
  size_t wavesAdded = 0;
  std::optional<WaveDecoder> decoder;
  const Codebook* codebook = nullptr;
  std::vector<TraceRecord> batch;
  uint64_t lastRecord = 0;

  bool hasNextWaveBy(uint64_t time) const {
    return current + 1 < launches.size() && launches[current + 1].start <= time;
  }
};

uint64_t keyOf(const Slot& slot) {
  return uint64_t{slot.unit} << 32 | uint64_t{slot.simd & 0xffff} << 16 | (slot.index & 0xffff);
}

class EngineDecoder {
public:
  explicit EngineDecoder(const EngineJob& job)
      : job_(job), engine_(job.files.engines.at(job.number)) {}

  void run() {
    readOccupancy();
    if (job_.codebooks.packsClocks())
      observeClocks();
    forEachRecord(caveats_, [this](const ShaderRecord& record) { take(record); });

    std::map<Slot, SlotState*> inOrder;
    for (auto& [key, state] : slots_)
      inOrder[state.slot] = &state;
    for (const auto& [slot, state] : inOrder)
      while (state->current < state->launches.size())
        finishWave(*state);
    handOver();
    writing_.get();
    measureSkew();
    for (const Caveat& caveat : caveats_)
      job_.writer.addCaveat(caveat.name, caveat.explanation, caveat.count);
  }

private:
  template <typename Visit> void forEachRecord(std::vector<Caveat>& caveats, Visit visit) {
    const auto take = [&](std::span<const ShaderRecord> records) {
      std::ranges::for_each(records, visit);
      return true;
    };
    readShaderData(engine_, take, caveats);
  }

  SlotState& stateOf(const Slot& slot) {
    SlotState& state = slots_[keyOf(slot)];
    state.slot = slot;
    return state;
  }

  void readOccupancy() {
    std::set<uint64_t> kernels;
    for (const OccupancyEvent& event : engine_.occupancy) {
      std::vector<WaveLaunch>& launches = stateOf(event.slot).launches;
      if (event.isStart) {
        launches.push_back({event.time, std::nullopt, event.kernel, event.workgroup});
        kernels.insert(event.kernel);
      } else if (!launches.back().end) {
        launches.back().end = event.time;
      } else {
        // An end without a start: the wave began some time after the last one ended.
        launches.push_back({*launches.back().end + 1, event.time, event.kernel, 0, false});
      }
    }
    if (kernels.size() == 1)
      onlyKernel_ = *kernels.begin();
  }

  std::string kernelOf(const WaveLaunch& launch) const {
    const std::optional<uint64_t> kernel = launch.isSeen ? launch.kernel : onlyKernel_;
    const auto found = kernel ? job_.files.kernelNames.find(*kernel) : job_.files.kernelNames.end();
    return found != job_.files.kernelNames.end() ? found->second : std::string(unknownKernel);
  }

  /// Null if the record holds no packed clock.
  PackedClock* clockOf(const Codebook& codebook, const ShaderRecord& record, Marker& header) {
    const MarkerTable& table = codebook.table();
    if (table.clockBits == 0 || codebook.longestPayload() != 0)
      return nullptr;
    header = codebook.split(record.value);
    if (!isPlainExit(header) && codebook.meaningOf(header) == nullptr)
      return nullptr;
    const std::tuple key(record.slot.unit, record.slot.simd, table.clockBits, table.clockShift);
    return &clocks_.try_emplace(key, table.clockBits, table.clockShift).first->second;
  }

  void observeClocks() {
    std::vector<Caveat> notedLater;
    forEachRecord(notedLater, [this](const ShaderRecord& record) {
      SlotState& state = stateOf(record.slot);
      for (; state.hasNextWaveBy(record.time); ++state.current)
        state.codebook = nullptr;
      Marker header;
      if (PackedClock* clock = clockOf(codebookOf(state), record, header))
        clock->observe(record.time, header);
    });
    for (auto& [key, state] : slots_) {
      state.current = 0;
      state.codebook = nullptr;
    }
  }

  const Codebook& codebookOf(SlotState& state) {
    if (state.codebook == nullptr)
      state.codebook = &job_.codebooks.of(kernelOf(state.launches[state.current]));
    return *state.codebook;
  }

  WaveDecoder& decoderOf(SlotState& state) {
    if (!state.decoder)
      state.decoder.emplace(codebookOf(state),
                            DecoderOptions{.keepsAddresses = job_.log != nullptr});
    return *state.decoder;
  }

  void take(const ShaderRecord& record) {
    SlotState& state = stateOf(record.slot);
    // A record can arrive after its wave has ended, so only a new launch ends a wave's records.
    while (state.hasNextWaveBy(record.time))
      finishWave(state);
    WaveLaunch& launch = state.launches[state.current];
    if (!launch.isSeen && state.batch.empty() && !state.decoder)
      launch.start = std::max({launch.start, record.time, job_.firstTime});
    if (record.time < launch.start) {
      addCaveat(caveats_, {"late_records", "a record is out of order, and is left out"});
      return;
    }
    Marker header;
    const PackedClock* clock = clockOf(codebookOf(state), record, header);
    const uint64_t time = clock != nullptr ? clock->corrected(record.time, header) : record.time;
    state.batch.push_back({std::max(time, launch.start), record.value});
    state.lastRecord = std::max(state.lastRecord, state.batch.back().time);
    if (state.batch.size() == recordsPerBatch) {
      decoderOf(state).add(state.batch);
      state.batch.clear();
    }
  }

  std::string nameOf(const Slot& slot, size_t number) const {
    constexpr uint32_t shaderArrayBit = 7;
    const std::string unit = job_.files.generation < 10
                                 ? fmt::format("CU{}", slot.unit)
                                 : fmt::format("SA{} WGP{}", slot.unit >> shaderArrayBit,
                                               slot.unit % (1 << shaderArrayBit));
    return fmt::format("SE{} {} SIMD{} slot {} wave {}", job_.number, unit, slot.simd, slot.index,
                       number);
  }

  void finishWave(SlotState& state) {
    const WaveLaunch& launch = state.launches[state.current];
    const bool hasRecords = state.decoder || !state.batch.empty();
    if (launch.isSeen || hasRecords) {
      decoderOf(state).add(state.batch);
      addWave(state, launch, std::move(*state.decoder).finish());
    }
    if (!launch.isSeen && (hasRecords || launch.end))
      addCaveat(caveats_, {"lost_launches",
                           "a wave has no start in occupancy.json, so it begins at its first "
                           "record, or is left out if it has none"});
    state.decoder.reset();
    state.codebook = nullptr;
    state.batch = {};
    state.lastRecord = 0;
    ++state.current;
  }

  void addWave(SlotState& state, const WaveLaunch& launch, DecodedWave wave) {
    if (!launch.end && launch.isSeen)
      addCaveat(caveats_, {"unfinished_waves",
                           "a wave has no end, so it stops at its last record: the trace buffer "
                           "may have been full (see rocprofv3 --att-buffer-size)"});
    const uint64_t end = std::max({launch.end.value_or(0), launch.start, state.lastRecord});
    const WaveInfo info{nameOf(state.slot, state.wavesAdded++),
                        kernelOf(launch),
                        job_.number,
                        state.slot.unit,
                        launch.start + job_.timeOffset,
                        end + job_.timeOffset,
                        job_.timeOffset};
    if (!wave.arrivals.empty())
      neighbours_[{state.slot.unit, info.kernel, launch.workgroup}].push_back(
          {wave.codebook, launch.start, launch.end ? end : UINT64_MAX, std::move(wave.arrivals)});
    recordsFinished_ += wave.records + 1;
    finished_.emplace_back(info, std::move(wave));
    if (recordsFinished_ >= recordsPerHandOver)
      handOver();
  }

  /// Another thread writes the finished waves, in order, while this one reads on.
  void handOver() {
    if (writing_.valid())
      writing_.get();
    recordsFinished_ = 0;
    writing_ = std::async(std::launch::async, [&job = job_, waves = std::exchange(finished_, {})] {
      for (const auto& [info, wave] : waves) {
        job.writer.addWave(info, wave);
        if (job.log != nullptr)
          job.log->add(job.dispatch, info.name, wave, job.timeOffset);
      }
    });
  }

  void measureSkew() {
    for (auto& [place, waves] : neighbours_) {
      std::ranges::stable_sort(waves, {}, &WaveAtBarriers::start);
      const size_t mostWaves =
          job_.workgroupWaves.value_or(largestWorkgroup / waves[0].codebook->table().waveSize);
      std::span<const WaveAtBarriers> rest = waves;
      for (const size_t size : inferWorkgroups(waves, mostWaves)) {
        job_.writer.addWorkgroup(rest.first(size));
        rest = rest.subspan(size);
        if (!job_.workgroupWaves)
          addCaveat(caveats_, {"inferred_workgroups",
                               "a workgroup was inferred from the times of launches and barriers, "
                               "to measure skew (see --workgroup-waves)"});
      }
    }
  }

  const EngineJob& job_;
  const EngineFiles& engine_;
  std::optional<uint64_t> onlyKernel_;
  std::unordered_map<uint64_t, SlotState> slots_;
  std::map<std::tuple<uint32_t, uint32_t, unsigned, unsigned>, PackedClock> clocks_;
  /// The waves that may share a workgroup: by compute unit, kernel and workgroup slot.
  std::map<std::tuple<uint32_t, std::string, uint64_t>, std::vector<WaveAtBarriers>> neighbours_;
  std::vector<Caveat> caveats_;
  std::vector<std::pair<WaveInfo, DecodedWave>> finished_;
  uint64_t recordsFinished_ = 0;
  std::future<void> writing_;
};

} // namespace

void decodeEngine(const EngineJob& job) {
  EngineDecoder(job).run();
}

} // namespace passtrace::gpu
