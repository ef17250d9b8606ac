#include "gpu/simulate/machine/race_detector.h"

#include "gpu/simulate/machine/operations.h"
#include "gpu/simulate/machine/wave.h"

#include <cstring>

namespace passtrace::gpu {
namespace {

constexpr size_t mostRaces = 20;

template <typename Clock> void join(Clock& clock, const Clock& other) {
  for (size_t wave = 0; wave < clock.size(); ++wave)
    clock[wave] = std::max(clock[wave], other[wave]);
}

/// Leaves out each lane whose address is that of the lane `Distance` below it. Tiles are read with
/// many such lanes, and one check does for them all.
template <unsigned Distance> uint64_t withoutRepeats(const uint32_t* addresses, uint64_t lanes) {
  std::array<uint8_t, mostLanes> repeats{};
  for (unsigned lane = Distance; lane < mostLanes; ++lane)
    repeats[lane] = addresses[lane] == addresses[lane - Distance] ? 1 : 0;
  return lanes & ~(lanesOf(repeats) & lanes << Distance);
}

std::string_view verbFor(const LdsAccess& access) {
  return access.operation == Operation::Load    ? "reads"
         : access.operation == Operation::Store ? "writes"
                                                : "atomically updates";
}

} // namespace

std::string describeRace(const Program& program, const Race& race,
                         const std::array<uint32_t, 3>& workgroup) {
  const LdsAccess& first = program.ldsAccesses[race.first.access];
  std::string text =
      fmt::format("{}: {}: wave {} {} offset {} of {}", program.texts[first.text],
                  race.second ? "LDS race" : "read of unwritten LDS", race.first.wave,
                  verbFor(first), race.offset, program.lds[race.variable].name);
  if (race.second) {
    const LdsAccess& second = program.ldsAccesses[race.second->access];
    text += fmt::format(", and wave {} {} it at {}, with no barrier between them",
                        race.second->wave, verbFor(second), program.texts[second.text]);
  } else {
    text += ", which nothing has written";
  }
  return text + fmt::format(" (workgroup {},{},{})", workgroup[0], workgroup[1], workgroup[2]);
}

RaceDetector::RaceDetector(const Program& program, std::span<const Region> lds, unsigned waveCount)
    : program_(program), waves_(waveCount) {
  for (const Region& region : lds)
    shadows_.push_back({.region = &region, .cells = std::vector<Cell>((region.size + 3) / 4)});
}

void RaceDetector::startWorkgroup() {
  for (Shadow& shadow : shadows_)
    std::ranges::fill(shadow.cells, Cell{});
  for (size_t wave = 0; wave < waves_.size(); ++wave) {
    waves_[wave] = {};
    waves_[wave].known[wave] = 1;
  }
  arrived_ = completed_ = published_ = {};
  races_.clear();
}

std::vector<Race> RaceDetector::races() const {
  const auto textOf = [this](const Race::Party& party) {
    return program_.ldsAccesses[party.access].text;
  };
  // A read that merely came before the write that it races with is no second finding.
  const auto isPartOfRace = [&](const Race& read) {
    return !read.second && std::ranges::any_of(races_, [&](const Race& race) {
      return race.second && (textOf(race.first) == textOf(read.first) ||
                             textOf(*race.second) == textOf(read.first));
    });
  };
  std::vector<Race> races;
  std::ranges::remove_copy_if(races_, std::back_inserter(races), isPartOfRace);
  return races;
}

void RaceDetector::add(const Race& race) {
  const auto placesOf = [this](const Race& one) {
    const uint32_t first = program_.ldsAccesses[one.first.access].text;
    const uint32_t second = one.second ? program_.ldsAccesses[one.second->access].text : UINT32_MAX;
    return std::tuple(one.variable, std::min(first, second), std::max(first, second));
  };
  const auto isSameKind = [&](const Race& other) { return !other.second == !race.second; };
  if (std::ranges::find(races_, placesOf(race), placesOf) == races_.end() &&
      std::cmp_less(std::ranges::count_if(races_, isSameKind), mostRaces))
    races_.push_back(race);
}

void RaceDetector::addConflict(Mark earlier, const Visit& visit) {
  const LdsAccess& one = program_.ldsAccesses[earlier.access];
  const LdsAccess& other = program_.ldsAccesses[visit.mark.access];
  if ((one.isAtomic && (other.isAtomic || other.isVolatile)) || (other.isAtomic && one.isVolatile))
    return;
  Race race{{earlier.access, earlier.wave},
            Race::Party{visit.mark.access, visit.mark.wave},
            visit.variable,
            visit.offset};
  if (one.operation == Operation::Load)
    std::swap(race.first, *race.second);
  add(race);
}

[[gnu::always_inline]] inline void RaceDetector::checkRead(Cell& cell, const Visit& visit) {
  // A wave that wrote this very value reads the same, whichever write comes last.
  if ((!visit.follows(cell.write) || !visit.follows(cell.otherWrite)) &&
      (cell.writers >> visit.mark.wave & 1) == 0) [[unlikely]]
    addConflict(visit.follows(cell.write) ? cell.otherWrite : cell.write, visit);
  if (cell.read.wave != visit.mark.wave)
    cell.otherRead = cell.read;
  cell.read = visit.mark;
}

void RaceDetector::checkWrite(Cell& cell, const Visit& visit, uint32_t value) {
  const bool isUpdate = program_.ldsAccesses[visit.mark.access].operation == Operation::Atomic;
  const uint32_t agreeing = !isUpdate && cell.value == value ? cell.writers : 0;
  for (const Mark earlier : {cell.write, cell.otherWrite, cell.read, cell.otherRead})
    if (!visit.follows(earlier) && (agreeing >> earlier.wave & 1) == 0)
      addConflict(earlier, visit);
  if (!visit.follows(cell.write))
    cell.otherWrite = cell.write;
  cell.write = visit.mark;
  cell.value = value;
  cell.writers = isUpdate ? 0 : agreeing | 1U << visit.mark.wave;
}

void RaceDetector::checkWritten(const Visit& visit, uint32_t bytes) {
  const LdsAccess& access = program_.ldsAccesses[visit.mark.access];
  const Shadow& shadow = shadows_[visit.variable];
  // An element of which only some bytes were written may be a structure with padding.
  const uint32_t step = access.elementBytes != 0 ? access.elementBytes : bytes;
  for (uint32_t start = visit.offset; start < visit.offset + bytes; start += step) {
    const auto cells = shadow.cells.begin();
    if (std::all_of(cells + (start >> shadow.cellShift),
                    cells + ((start + step - 1) >> shadow.cellShift) + 1,
                    [](const Cell& cell) { return cell.write.time == 0; }))
      return add({{visit.mark.access, visit.mark.wave}, std::nullopt, visit.variable, start});
  }
}

void RaceDetector::splitCells(Shadow& shadow) {
  const unsigned bits = 8 << --shadow.cellShift;
  std::vector<Cell> halves;
  halves.reserve(shadow.cells.size() * 2);
  for (const Cell& cell : shadow.cells) {
    halves.emplace_back(cell).value &= (1U << bits) - 1;
    halves.emplace_back(cell).value >>= bits;
  }
  shadow.cells = std::move(halves);
}

void RaceDetector::check(unsigned wave, uint32_t access, uint64_t lanes, const uint32_t* addresses,
                         uint32_t bytes) {
  const LdsAccess& what = program_.ldsAccesses[access];
  const Clock& known = waves_[wave].known;
  const Mark mark{known[wave], wave, access};
  for (; lanes != 0; lanes &= lanes - 1) {
    const uint32_t address = addresses[std::countr_zero(lanes)] + what.offset;
    const uint32_t variable = address >> ldsSpacingBits;
    Shadow& shadow = shadows_[variable];
    const uint32_t start = address - static_cast<uint32_t>(shadow.region->address);
    while (((start | bytes) & ((1U << shadow.cellShift) - 1)) != 0) [[unlikely]]
      splitCells(shadow);
    const uint32_t cellBytes = 1U << shadow.cellShift;
    Cell* cell = &shadow.cells[start >> shadow.cellShift];
    for (uint32_t offset = start; offset < start + bytes; offset += cellBytes, ++cell) {
      if (cell->write.time == 0 && what.needsValue) [[unlikely]]
        checkWritten({mark, known, variable, start}, bytes);
      if (what.operation == Operation::Load) {
        checkRead(*cell, {mark, known, variable, offset});
      } else {
        uint32_t value = 0;
        std::memcpy(&value, shadow.region->bytes + offset, cellBytes);
        checkWrite(*cell, {mark, known, variable, offset}, value);
      }
    }
  }
}

RaceDetector::Clock RaceDetector::release(unsigned wave) {
  const Clock before = waves_[wave].known;
  ++waves_[wave].known[wave];
  return before;
}

void RaceDetector::arriveAtBarrier(unsigned wave) {
  join(arrived_, release(wave));
}

void RaceDetector::completeBarrier() {
  completed_ = arrived_;
}

void RaceDetector::passBarrier(unsigned wave) {
  join(waves_[wave].known, completed_);
}

void RaceDetector::synchronize(unsigned wave, const Synchronization& steps) {
  WaveClocks& clocks = waves_[wave];
  if (steps.reads)
    join(clocks.observed, published_);
  if (steps.acquires)
    join(clocks.known, clocks.observed);
  if (steps.releases)
    clocks.released = release(wave);
  if (steps.writes)
    join(published_, clocks.released);
}

const Op* ops::checkLds(Wave& wave, const Op* op) {
  RaceDetector& detector = *wave.group->races;
  const auto* addresses = wave.input(op, 0).read<uint32_t>();
  const Register& length = wave.input(op, 1);
  const uint64_t lanes = lanesWhere(wave, wave.input(op, 2));
  const auto check = [&](uint64_t some, uint32_t bytes) {
    if (bytes != 0)
      detector.check(wave.index, op->detail, some, addresses, bytes);
  };
  if (length.isUniform())
    check(withoutRepeats<16>(addresses, withoutRepeats<1>(addresses, lanes)), length.uniform());
  else
    forEachLane(lanes,
                [&](unsigned lane) { check(uint64_t{1} << lane, length.lane<uint32_t>(lane)); });
  return op + 1;
}

const Op* ops::synchronize(Wave& wave, const Op* op) {
  if (wave.group->races)
    wave.group->races->synchronize(wave.index, std::bit_cast<Synchronization>(op->detail));
  return op + 1;
}

} // namespace passtrace::gpu
