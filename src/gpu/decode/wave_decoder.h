#pragma once

#include "gpu/decode/framing.h"
#include "gpu/decode/record.h"

#include <span>

namespace passtrace::gpu {

struct Event {
  uint64_t time = 0;
  uint32_t id = 0;
  /// The next so many of `DecodedWave::payloads`.
  uint16_t payloadWords = 0;
  bool enters : 1 = false;
  bool exitsPrevious : 1 = false;
  bool isAddressBlock : 1 = false;
};

struct AccessTotals {
  uint64_t count = 0;
  uint64_t activeLanes = 0;
  uint64_t conflictCycles = 0;
  CacheLines lines;
  /// The first access with the most conflict cycles.
  uint64_t worstCycles = 0;
  uint64_t worstExec = 0;
  std::vector<uint32_t> worstAddresses;

  void add(const AccessTotals& later);
};

struct BarrierArrival {
  uint32_t id = 0;
  uint64_t time = 0;
  /// By then the wave had passed the barrier.
  uint64_t passedBy = UINT64_MAX;
};

struct Losses {
  /// Words that belong to no marker that could be read.
  uint64_t strayRecords = 0;
  uint64_t cutPayloads = 0;
  /// Markers near a loss that read well, but whose times say that they may be false.
  uint64_t doubtful = 0;
  uint64_t unknownIds = 0;
};

/// What one wave's markers say. Address blocks are summed up as they pass, and not kept.
struct DecodedWave {
  const Codebook* codebook = nullptr;
  uint64_t records = 0;
  std::vector<Event> events;
  std::vector<uint32_t> payloads;
  /// By site id.
  std::unordered_map<uint32_t, AccessTotals> accesses;
  std::vector<BarrierArrival> arrivals;
  Losses losses;
};

struct DecoderOptions {
  /// False where no record can be missing, so that no payload is doubted.
  bool mayLoseRecords = true;
  /// Makes address blocks events too.
  bool keepsAddresses = false;
};

class WaveDecoder {
public:
  WaveDecoder(const Codebook& codebook, const DecoderOptions& options);

  /// Takes the wave's records in order. A time that goes back counts as the one before.
  void add(std::span<const TraceRecord> records);
  DecodedWave finish() &&;

private:
  /// Decodes the markers that start before `limit`.
  void decodeUpTo(size_t limit);
  bool isDoubtful(const Framing& framing, const Meaning* meaning, size_t position);
  void measureBurst(size_t position);
  void takeMarker(const Marker& marker, const Meaning* meaning, size_t position);
  void takeAddresses(const Meaning& meaning, std::span<const uint32_t> payload);

  const Codebook& codebook_;
  DecoderOptions options_;
  DecodedWave wave_;
  std::vector<uint32_t> words_;
  std::vector<uint64_t> times_;
  /// The first of them that is not decoded yet.
  size_t next_ = 0;
  uint64_t latestTime_ = 0;
  uint64_t lastExec_ = 0;
  /// The least time that a few records in a row took. A longer gap between two is a pause.
  uint64_t burst_ = UINT64_MAX;
  /// How many more whole payloads it takes to trust the wave again after a loss.
  unsigned probation_ = 0;
  bool hasLosses_ = false;
  bool isLost_ = false;
  bool isAtBarrier_ = false;
};

} // namespace passtrace::gpu
