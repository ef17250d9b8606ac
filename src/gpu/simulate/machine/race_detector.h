#pragma once

#include "gpu/simulate/machine/memory.h"

#include <optional>
#include <span>

namespace passtrace::gpu {

/// Two accesses by different waves that nothing orders, or a read of what nothing wrote.
struct Race {
  struct Party {
    /// An index into Program::ldsAccesses.
    uint32_t access = 0;
    unsigned wave = 0;
  };
  /// One that writes, if there are two.
  Party first;
  std::optional<Party> second;
  /// An index into Program::lds.
  uint32_t variable = 0;
  uint32_t offset = 0;
};

/// One line that names the race and its source lines.
std::string describeRace(const Program& program, const Race& race,
                         const std::array<uint32_t, 3>& workgroup);

/// Finds the races of one workgroup in LDS, with a vector clock for each wave. Barriers order
/// accesses, and so do a release and an acquire with atomic accesses between them.
class RaceDetector {
public:
  RaceDetector(const Program& program, std::span<const Region> lds, unsigned waveCount);

  void startWorkgroup();
  /// One for each pair of source locations.
  std::vector<Race> races() const;

  /// Takes an access that has just been made, and so is in bounds.
  void check(unsigned wave, uint32_t access, uint64_t lanes, const uint32_t* addresses,
             uint32_t bytes);

  void arriveAtBarrier(unsigned wave);
  void completeBarrier();
  void passBarrier(unsigned wave);
  void synchronize(unsigned wave, const Synchronization& steps);

private:
  /// For each wave, the latest of its times that is known to be past.
  using Clock = std::array<uint32_t, 32>;
  struct WaveClocks {
    Clock known{};
    /// What its next atomic write hands on, and what its atomic reads have been handed.
    Clock released{};
    Clock observed{};
  };

  /// A past access. Time 0 is none.
  struct Mark {
    uint32_t time = 0;
    uint32_t wave : 5 = 0;
    uint32_t access : 27 = 0;
  };
  /// The history of 1, 2 or 4 bytes. Each `other` is an earlier access by another wave.
  struct Cell {
    Mark write, otherWrite, read, otherRead;
    uint32_t value = 0;
    /// The waves that have written `value`.
    uint32_t writers = 0;
  };
  /// Cells are split when an access first covers only a part of one.
  struct Shadow {
    const Region* region = nullptr;
    unsigned cellShift = 2;
    std::vector<Cell> cells;
  };
  /// The access that is being checked, at one cell.
  struct Visit {
    Mark mark;
    const Clock& known;
    uint32_t variable = 0;
    uint32_t offset = 0;

    bool follows(Mark earlier) const { return earlier.time <= known[earlier.wave]; }
  };

  static void splitCells(Shadow& shadow);
  void checkRead(Cell& cell, const Visit& visit);
  void checkWrite(Cell& cell, const Visit& visit, uint32_t value);
  void checkWritten(const Visit& visit, uint32_t bytes);
  void addConflict(Mark earlier, const Visit& visit);
  void add(const Race& race);
  /// The wave's clock, after which its time moves on.
  Clock release(unsigned wave);

  const Program& program_;
  std::vector<Shadow> shadows_;
  std::vector<WaveClocks> waves_;
  Clock arrived_{};
  Clock completed_{};
  /// All atomic accesses count as being to one address, which can hide a race but not invent one.
  Clock published_{};
  std::vector<Race> races_;
};

} // namespace passtrace::gpu
