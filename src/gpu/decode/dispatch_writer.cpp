#include "gpu/decode/dispatch_writer.h"

#include "gpu/decode/scopes.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/files.h"
#include "support/system.h"

#include <unistd.h>

namespace passtrace::gpu {
namespace fs = std::filesystem;
namespace {

/// Beyond these, waves still count in every total.
constexpr uint64_t mostTimelineWaves = 100'000;
constexpr uint64_t mostTimelineEvents = 10'000'000;
/// Further unknown ids share the site with id 0.
constexpr size_t mostUnknownSites = 256;
constexpr uintmax_t largestSource = 4 << 20;

uint64_t peakOverlap(const std::vector<std::pair<uint64_t, uint64_t>>& lifetimes) {
  std::vector<std::pair<uint64_t, int>> changes;
  for (const auto& [start, end] : lifetimes) {
    changes.emplace_back(start, 1);
    changes.emplace_back(std::max(end, start + 1), -1);
  }
  std::ranges::sort(changes);
  int64_t running = 0;
  int64_t peak = 0;
  for (const auto& [time, change] : changes)
    peak = std::max(peak, running += change);
  return peak;
}

} // namespace

DispatchWriter::DispatchWriter(const fs::path& recording, DispatchInfo info)
    : info_(std::move(info)), file_(recording, "gpu", unixTimeNs(), {.compressionLevel = 1}),
      main_(file_) {
  main_.write(format::ProcessRecord{.tool = info_.tool, .pid = static_cast<uint32_t>(getpid())});
  main_.write(format::PropertyRecord{format::property::file, info_.name});
  main_.write(format::PropertyRecord{format::property::clock, info_.clock});
  if (!info_.target.empty())
    main_.write(format::PropertyRecord{format::property::device, info_.target});
}

void DispatchWriter::addCaveat(std::string_view name, std::string_view explanation,
                               uint64_t count) {
  if (count != 0)
    passtrace::addCaveat(caveats_, {std::string(name), std::string(explanation), count});
}

DispatchWriter::SiteState& DispatchWriter::site(const Codebook& codebook, uint32_t id) {
  SiteState*& recent = recentSites_[id % recentSites_.size()];
  if (recent != nullptr && recent->id == id && recent->codebook == &codebook)
    return *recent;
  if (const auto found = sites_.find({&codebook, id}); found != sites_.end()) {
    recent = &found->second;
    return *recent;
  }
  const Meaning* meaning = codebook.find(id);
  if (meaning == nullptr && id != 0 && unknownSites_ == mostUnknownSites)
    return site(codebook, 0);
  unknownSites_ += meaning == nullptr && id != 0 ? 1 : 0;
  const auto index = static_cast<uint32_t>(sites_.size());
  return sites_[{&codebook, id}] = {index, &codebook, id, meaning};
}

PassId DispatchWriter::passOf(SiteState& site) {
  if (site.pass == PassId::None)
    site.pass = main_.definePass({.name = demangleName(nameOf(site)), .level = Level::Gpu});
  return site.pass;
}

std::string DispatchWriter::nameOf(const SiteState& site) {
  if (site.meaning != nullptr)
    return site.meaning->entry->name;
  return site.id == 0 ? "other markers" : fmt::format("marker_{}", site.id);
}

const DispatchWriter::Kernel& DispatchWriter::kernel(const std::string& symbol) {
  const auto [found, isNew] = kernels_.try_emplace(symbol);
  if (isNew)
    found->second = {main_.definePass({.name = demangleName(symbol), .level = Level::Gpu}),
                     main_.defineUnit({.kind = "kernel",
                                       .name = symbol,
                                       .level = Level::Gpu,
                                       .flags = format::UnitRecord::Symbol})};
  return found->second;
}

void DispatchWriter::addWave(const WaveInfo& info, const DecodedWave& wave) {
  computeUnits_[{info.engine, info.unit}].emplace_back(info.start, info.end);
  tracedWaves_ += wave.records != 0 ? 1 : 0;
  records_ += wave.records;
  addCaveat("lost_records",
            "records were lost: a word that belongs to no readable marker is left out",
            wave.losses.strayRecords);
  addCaveat("cut_payloads", "a marker lacks part of its payload, and is left out",
            wave.losses.cutPayloads);
  addCaveat("doubtful_markers", "a marker near a loss may be a stray word, and is left out",
            wave.losses.doubtful);
  addCaveat("unknown_ids", "a marker has an id that is in no table", wave.losses.unknownIds);

  std::vector<uint32_t> accessIds;
  accessIds.reserve(wave.accesses.size());
  for (const auto& [id, totals] : wave.accesses)
    accessIds.push_back(id);
  std::ranges::sort(accessIds);
  for (const uint32_t id : accessIds)
    site(*wave.codebook, id).accesses.add(wave.accesses.at(id));

  const Kernel& root = kernel(info.kernel);
  timelineEvents_ += wave.events.size();
  if (++waves_ > mostTimelineWaves || timelineEvents_ > mostTimelineEvents) {
    addCaveat("timeline_cut", "a wave counts in the totals, but the timeline has no room for it");
    addEvents(info, wave, nullptr);
    return;
  }
  format::Stream timeline(file_);
  timeline.setTime(info.start);
  timeline.write(format::ThreadRecord{waves_, info.name});
  timeline.beginStep({root.pass, root.unit});
  addEvents(info, wave, &timeline);
  timeline.setTime(info.end);
  while (timeline.depth() != 0)
    timeline.endStep();
}

void DispatchWriter::addEvents(const WaveInfo& info, const DecodedWave& wave,
                               format::Stream* timeline) {
  struct OpenScope {
    SiteState* site;
    uint64_t start;
    uint64_t nestedTime;
  };
  std::vector<OpenScope> open;
  const auto leave = [&](uint64_t nestedTime) {
    open.pop_back();
    if (!open.empty())
      open.back().nestedTime += nestedTime;
    if (timeline != nullptr)
      timeline->endStep();
  };
  const UnitId unit = kernel(info.kernel).unit;
  const std::vector<ScopeMove> moves = pairScopes(wave.events);
  uint64_t unclosed = 0;
  uint64_t unopened = 0;
  auto payload = wave.payloads.begin();
  for (size_t i = 0; i < moves.size(); payload += wave.events[i++].payloadWords) {
    const Event& event = wave.events[i];
    if (timeline != nullptr)
      timeline->setTime(event.time + info.timeOffset);
    if (moves[i].exits) {
      const uint64_t duration = event.time - open.back().start;
      ScopeTimeRecord& time = open.back().site->time;
      ++time.runs;
      time.total += duration;
      time.self += duration - open.back().nestedTime;
      time.longest = std::max(time.longest, duration);
      leave(duration);
    }
    unopened += event.exitsPrevious && !moves[i].exits ? 1 : 0;
    for (size_t left = moves[i].abandoned; left != 0; --left)
      leave(open.back().nestedTime);
    if ((event.exitsPrevious && !event.enters) || event.isAddressBlock)
      continue;

    SiteState& state = site(*wave.codebook, event.id);
    ++state.count;
    const bool isUntimed = event.enters && !moves[i].isClosed;
    unclosed += isUntimed ? 1 : 0;
    if (moves[i].enters)
      open.push_back({&state, event.time, 0});
    if (timeline == nullptr)
      continue;
    timeline->beginStep(
        {passOf(state), unit, 0, isUntimed ? format::StepBeginRecord::Untimed : 0U});
    if (!moves[i].enters)
      timeline->endStep();
    if (event.payloadWords != 0)
      timeline->write(PayloadRecord{state.index, {payload, payload + event.payloadWords}});
  }
  addCaveat("open_scopes", "a scope has no exit, so its time is left out", unclosed);
  addCaveat("unmatched_exits", "an exit has no scope to leave", unopened);
}

void DispatchWriter::addWorkgroup(std::span<const WaveAtBarriers> waves) {
  struct Meetings {
    /// The first and the last arrival at each.
    std::vector<std::pair<uint64_t, uint64_t>> times;
    size_t arrivals = 0;
    size_t waves = 0;
  };
  std::map<uint32_t, Meetings> barriers;
  for (const WaveAtBarriers& wave : waves) {
    std::map<uint32_t, size_t> visits;
    for (const BarrierArrival& arrival : wave.arrivals) {
      Meetings& meetings = barriers[arrival.id];
      const size_t visit = visits[arrival.id]++;
      ++meetings.arrivals;
      meetings.waves += visit == 0 ? 1 : 0;
      if (visit == meetings.times.size())
        meetings.times.emplace_back(arrival.time, arrival.time);
      auto& [first, last] = meetings.times[visit];
      first = std::min(first, arrival.time);
      last = std::max(last, arrival.time);
    }
  }
  for (const auto& [id, meetings] : barriers) {
    if (meetings.arrivals != meetings.waves * meetings.times.size()) {
      addCaveat("uneven_barriers",
                "a workgroup's waves met a barrier unequally often, so its skew is left out");
    } else if (meetings.waves > 1) {
      SkewRecord& skew = site(*waves[0].codebook, id).skew;
      for (const auto& [first, last] : meetings.times) {
        ++skew.meetings;
        skew.total += last - first;
        skew.worst = std::max(skew.worst, last - first);
      }
    }
  }
}

void DispatchWriter::addInstruction(const InstructionRecord& instruction) {
  main_.write(instruction);
  writeSource(std::string(instruction.file), "");
}

void DispatchWriter::writeSource(const std::string& file, const std::string& compileFolder) {
  if (file.empty() || !sourcesTried_.insert(file).second)
    return;
  // clang names a file from the deepest folder that it shares with the compile.
  std::vector<fs::path> paths;
  for (fs::path folder = compileFolder; folder.has_relative_path(); folder = folder.parent_path())
    paths.push_back(folder / file);
  paths.insert(paths.end(), {file, info_.sourceFolder / fs::path(file).filename()});
  for (const fs::path& path : paths) {
    std::error_code absent;
    if (!fs::is_regular_file(path, absent) || fs::file_size(path, absent) > largestSource ||
        access(path.c_str(), R_OK) != 0)
      continue;
    main_.write(SourceRecord{file, readFile(path)});
    return;
  }
}

void DispatchWriter::writeSite(const SiteState& site) {
  const MarkerEntry unknown;
  const MarkerEntry& entry = site.meaning != nullptr ? *site.meaning->entry : unknown;
  const MarkerTable& table = site.codebook->table();
  const std::string name = nameOf(site);
  SiteRecord record{.site = site.index,
                    .codeObject = site.codebook->codeObject(),
                    .id = site.id,
                    .kind = site.meaning != nullptr ? site.meaning->kind : SiteKind::Unknown,
                    .pass = site.pass,
                    .name = name,
                    .function = entry.kind == EntryKind::Function ? entry.name : entry.function,
                    .column = entry.column,
                    .count = site.count + site.accesses.count,
                    .operations = entry.operations};
  for (const SourceLine& place : entry.location) {
    record.files.push_back(place.file);
    record.lines.push_back(place.line);
    writeSource(place.file, table.directory);
  }
  main_.write(std::move(record));

  const auto writeAbout = [&](auto totals) {
    totals.site = site.index;
    main_.write(totals);
  };
  if (site.time.runs != 0)
    writeAbout(site.time);
  if (site.skew.meetings != 0)
    writeAbout(site.skew);
  for (const auto& [mnemonic, offset, bytes, parts, isAssumed] : entry.instructions)
    writeAbout(EmittedRecord{0, mnemonic, offset, bytes, parts, isAssumed, table.backEnd});
  const AccessTotals& totals = site.accesses;
  if (entry.access)
    writeAbout(AccessRecord{0, *entry.access, totals.count != 0, table.target, table.waveSize,
                            totals.activeLanes, totals.conflictCycles, totals.lines.touched,
                            totals.lines.ideal, totals.worstExec, totals.worstAddresses});
}

void DispatchWriter::writeOccupancy(DecodedDispatch& dispatch) {
  Lifetimes all;
  for (const auto& [place, lifetimes] : computeUnits_) {
    ComputeUnitRecord unit{place.first, place.second, lifetimes.size(), peakOverlap(lifetimes)};
    for (const auto& [start, end] : lifetimes) {
      unit.waveTime += end - start;
      dispatch.duration = std::max(dispatch.duration, end);
    }
    main_.write(unit);
    all.insert(all.end(), lifetimes.begin(), lifetimes.end());
  }
  dispatch.peakWaves = peakOverlap(all);
}

void DispatchWriter::addBackEndCaveats() {
  std::set<const Codebook*> seen;
  for (const auto& [key, site] : sites_) {
    if (site.accesses.count == 0 || !seen.insert(site.codebook).second)
      continue;
    const MarkerTable& table = site.codebook->table();
    if (!table.otherCompiler.empty())
      addCaveat("other_back_end",
                fmt::format("the figures are for the instructions that {} emits; the IR is from "
                            "{}, whose own back end may choose others",
                            table.backEnd, table.otherCompiler));
    addCaveat("untraced_instructions",
              "the back end adds a memory instruction of its own, which has no figure",
              table.untraced);
  }
}

DecodedDispatch DispatchWriter::finish() {
  addBackEndCaveats();
  DecodedDispatch dispatch{.name = info_.name,
                           .waves = waves_,
                           .tracedWaves = tracedWaves_,
                           .records = records_,
                           .caveats = caveats_};
  for (const auto& [key, state] : sites_)
    writeSite(state);
  writeOccupancy(dispatch);
  DispatchRecord record{info_.name,         {},           dispatch.duration,
                        dispatch.peakWaves, tracedWaves_, records_};
  for (const auto& [symbol, ids] : kernels_)
    record.kernels.push_back(symbol);
  main_.write(std::move(record));
  for (const Caveat& caveat : caveats_)
    main_.write(format::CaveatRecord{caveat.name, caveat.explanation, caveat.count});
  main_.setTime(dispatch.duration);
  main_.write(format::ProcessEndRecord{});
  main_.close();
  if (file_.stopped())
    fail("{}", file_.failure());
  return dispatch;
}

} // namespace passtrace::gpu
