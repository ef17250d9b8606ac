#include "gpu/report/dispatch.h"

#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace passtrace::gpu {
namespace {

using format::Malformed;
using format::RawRecord;

std::string assumptionOf(const AccessRecord& record, std::vector<EmittedInstruction> emitted) {
  if (emitted.empty())
    return fmt::format("The emitted instruction is not known, so this counts {}.",
                       record.access.bytes != 0 ? "the access as the IR has it" : "32 bits");
  for (EmittedInstruction& instruction : emitted)
    instruction.isAssumed = false;
  if (rulesFor(record.target, record.waveSize, record.access, emitted).isAssumed)
    return fmt::format("No published rule covers this access on {}, so the nearest is used.",
                       record.target.empty() ? "an unknown GPU" : record.target);
  return "No published rule covers this instruction or its alignment, or it may not run just when "
         "its site does.";
}

class Loader {
public:
  explicit Loader(const Process& process) {
    dispatch_.process = process.index;
    dispatch_.target = process.property(format::property::device);
    dispatch_.clock = process.property(format::property::clock);
    dispatch_.caveats = process.caveats;
    if (process.state != ProcessState::Finished)
      addCaveat(dispatch_.caveats, {"unfinished", "the recording of this dispatch is incomplete"});
    for (const ThreadInfo& thread : process.threads)
      waveNames_[thread.stream] = thread.name;
  }

  void take(uint32_t stream, const RawRecord& record) {
    if (record.is<PayloadRecord>()) {
      auto payload = record.as<PayloadRecord>();
      dispatch_.payloads.push_back(
          {payload.site, std::string(waveNames_[stream]), record.time, std::move(payload.words)});
    } else if (record.is<RaceRecord>()) {
      dispatch_.races.push_back(raceFrom(record.as<RaceRecord>()));
    } else {
      takeOneOf<DispatchRecord, ComputeUnitRecord, SiteRecord, ScopeTimeRecord, SkewRecord,
                EmittedRecord, AccessRecord, InstructionRecord, SourceRecord>(record);
    }
  }

  Dispatch finish(const std::vector<Caveat>& laneCaveats) && {
    for (const Caveat& caveat : laneCaveats)
      addCaveat(dispatch_.caveats, caveat);
    orderSites();
    addValueRanges();
    addHotLines();
    rankHotSpots();
    for (Site& site : dispatch_.sites)
      if (!site.location.empty())
        site.source = sourceAt(site.location[0]);
    for (LdsRace& race : dispatch_.races)
      for (RacingAccess& access : race.accesses)
        access.source = access.location.empty() ? "" : sourceAt(access.location[0]);
    for (std::vector<HotSpot>* spots : {&dispatch_.hotInstructions, &dispatch_.hotLines})
      for (HotSpot& spot : *spots)
        if (spot.location)
          spot.source = sourceAt(*spot.location);
    return std::move(dispatch_);
  }

private:
  template <typename... Records> void takeOneOf(const RawRecord& record) {
    (void)((record.is<Records>() && (add(record.as<Records>()), true)) || ...);
  }

  Site& site(uint32_t index) {
    const auto found = sites_.find(index);
    if (found == sites_.end())
      throw Malformed("a GPU record names a site that is not there");
    return found->second;
  }

  void add(const DispatchRecord& record) {
    dispatch_.name = record.name;
    dispatch_.kernels.assign(record.kernels.begin(), record.kernels.end());
    dispatch_.duration = record.duration;
    dispatch_.peakWaves = record.peakWaves;
    dispatch_.tracedWaves = record.tracedWaves;
    dispatch_.records = record.records;
  }

  void add(const ComputeUnitRecord& record) {
    dispatch_.computeUnits.push_back(record);
    dispatch_.waves += record.waves;
  }

  void add(const SiteRecord& record) {
    Site& site = sites_[record.site] = {.codeObject = record.codeObject,
                                        .id = record.id,
                                        .kind = std::min(record.kind, SiteKind::Unknown),
                                        .pass = record.pass,
                                        .name = std::string(record.name),
                                        .function = std::string(record.function),
                                        .column = record.column,
                                        .count = record.count};
    for (size_t i = 0; i < std::min(record.files.size(), record.lines.size()); ++i)
      site.location.push_back({std::string(record.files[i]), record.lines[i]});
    if (record.operations != 0)
      site.operations = record.operations;
  }

  void add(const ScopeTimeRecord& record) { site(record.site).time = record; }
  void add(const SkewRecord& record) { site(record.site).skew = record; }

  void add(const EmittedRecord& record) {
    Site& target = site(record.site);
    target.backEnd = record.backEnd;
    target.instructions.push_back({std::string(record.name), static_cast<int32_t>(record.offset),
                                   record.bytes, record.parts, record.isAssumed});
    if (!isPossible(target.instructions.back()))
      throw Malformed("a GPU instruction makes no sense");
  }

  void add(const AccessRecord& record) {
    if (std::ranges::count(allSpaces, record.access.space) == 0 ||
        std::ranges::count(allOperations, record.access.operation) == 0 ||
        record.waveSize > maxWaveSize || record.worstAddresses.size() > maxWaveSize)
      throw Malformed("a GPU access makes no sense");
    Site& target = site(record.site);
    target.access = record.access;
    if (!record.hasAddresses)
      return;
    target.activeLanes = record.activeLanes;
    if (record.access.space == Space::Permute)
      return;
    const AccessRules rules =
        rulesFor(record.target, record.waveSize, record.access, target.instructions);
    target.analysedBytes = rules.accessBytes;
    target.isAssumed = rules.isAssumed || target.instructions.empty();
    if (target.isAssumed)
      target.assumption = assumptionOf(record, target.instructions);
    if (record.access.space != Space::Lds) {
      target.lines = {record.linesTouched, record.linesIdeal};
      return;
    }
    target.conflictCycles = record.conflictCycles;
    if (record.worstExec == 0)
      return;
    LaneAddresses addresses{};
    std::ranges::copy(record.worstAddresses, addresses.begin());
    target.worstConflict = explainConflict(rules, record.worstExec, addresses);
  }

  void add(const InstructionRecord& record) {
    HotSpot& spot = dispatch_.hotInstructions.emplace_back(
        HotSpot{record.codeObject, record.address, std::string(record.text), std::nullopt, "",
                record.hits, record.latency, record.stall, record.idle});
    if (!record.file.empty())
      spot.location = SourceLine{std::string(record.file), record.line};
  }

  void add(const SourceRecord& record) {
    dispatch_.sources[std::string(record.file)] = record.text;
    sourceLines_[record.file] = splitLines(record.text);
  }

  std::string sourceAt(const SourceLine& place) const {
    const auto found = sourceLines_.find(place.file);
    if (found == sourceLines_.end() || place.line == 0 || place.line > found->second.size())
      return "";
    return std::string(trim(found->second[place.line - 1]));
  }

  void orderSites() {
    const auto badness = [this](uint32_t index) {
      const Site& site = sites_.at(index);
      const CacheLines lines = site.lines.value_or(CacheLines{});
      return std::tuple(site.conflictCycles.value_or(0), lines.touched - lines.ideal,
                        site.time ? site.time->total : 0, site.skew ? site.skew->total : 0,
                        site.count, ~site.codeObject, ~site.id);
    };
    std::vector<uint32_t> order;
    order.reserve(sites_.size());
    for (const auto& [index, site] : sites_)
      order.push_back(index);
    std::ranges::sort(order, std::greater(), badness);
    std::map<size_t, size_t> positions;
    for (const uint32_t index : order) {
      positions[index] = dispatch_.sites.size();
      dispatch_.sites.push_back(std::move(sites_.at(index)));
    }
    std::erase_if(dispatch_.payloads,
                  [&](const Payload& payload) { return !positions.contains(payload.site); });
    for (Payload& payload : dispatch_.payloads)
      payload.site = positions[payload.site];
    std::ranges::stable_sort(dispatch_.payloads, {}, &Payload::time);
  }

  void addValueRanges() {
    for (const Payload& payload : dispatch_.payloads)
      for (const uint32_t word : payload.words) {
        auto& values = dispatch_.sites[payload.site].values;
        const auto [least, greatest] = values.value_or(std::pair(word, word));
        values = {std::min(least, word), std::max(greatest, word)};
      }
  }

  void rankHotSpots() {
    double total = 0;
    for (const HotSpot& spot : dispatch_.hotInstructions)
      total += static_cast<double>(spot.latency);
    std::ranges::stable_sort(dispatch_.hotInstructions, {}, [](const HotSpot& spot) {
      return std::pair(spot.codeObject, spot.address);
    });
    for (std::vector<HotSpot>* spots : {&dispatch_.hotInstructions, &dispatch_.hotLines}) {
      for (size_t order = 0; HotSpot& spot : *spots) {
        spot.order = order++;
        if (total != 0)
          spot.share = static_cast<double>(spot.latency) / total;
      }
      std::ranges::stable_sort(*spots, std::greater(), &HotSpot::latency);
    }
  }

  void addHotLines() {
    std::map<std::pair<std::string, uint32_t>, HotSpot> lines;
    for (const HotSpot& instruction : dispatch_.hotInstructions) {
      if (!instruction.location)
        continue;
      HotSpot& line = lines[{instruction.location->file, instruction.location->line}];
      line.location = instruction.location;
      line.hits += instruction.hits;
      line.latency += instruction.latency;
      line.stall += instruction.stall;
      line.idle += instruction.idle;
    }
    for (auto& [place, line] : lines)
      dispatch_.hotLines.push_back(std::move(line));
  }

  Dispatch dispatch_;
  std::map<uint32_t, Site> sites_;
  std::map<uint32_t, std::string_view> waveNames_;
  std::map<std::string_view, std::vector<std::string_view>> sourceLines_;
};

} // namespace

double Dispatch::meanWaves() const {
  double waveTime = 0;
  for (const ComputeUnitRecord& unit : computeUnits)
    waveTime += static_cast<double>(unit.waveTime);
  return duration == 0 ? 0 : waveTime / static_cast<double>(duration);
}

std::optional<Dispatch> loadDispatch(const Recording& recording, const Process& process) {
  const format::ProcessFile& file = recording.file(process.index);
  if (!file.has(format::Lane::Gpu))
    return std::nullopt;
  format::LaneContent content = file.read(format::Lane::Gpu);
  Loader loader(process);
  forEachRecord(content,
                [&](uint32_t stream, const RawRecord& record) { loader.take(stream, record); });
  return std::move(loader).finish(content.caveats);
}

std::vector<Dispatch> loadDispatches(const Recording& recording) {
  std::vector<Dispatch> dispatches;
  for (size_t index = 0; index < recording.processCount(); ++index)
    if (recording.file(index).has(format::Lane::Gpu))
      dispatches.push_back(*loadDispatch(recording, recording.load(index)));
  return dispatches;
}

} // namespace passtrace::gpu
