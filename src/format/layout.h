#pragma once

// The files of a recording. docs/format.md describes them; released layouts never change.
//
//   process file:  FileHeader, then { ChunkHeader, zstd frame }...
//   tail file:     TailHeader, then records that are not in a chunk yet
//   record:        tag, size of fields, zigzag time delta (all varints), fields

#include "format/checksum.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace passtrace::format {

static_assert(std::endian::native == std::endian::little,
              "headers are stored as they lie in memory");

constexpr uint16_t formatVersion = 2;

constexpr std::string_view processExtension = ".ptrace";
constexpr std::string_view tailExtension = ".ptail";
constexpr std::string_view runExtension = ".prun";

/// The most that one chunk, and so one record, may hold before compression.
constexpr size_t maxChunkSize = size_t{256} << 20;
/// The most that one lane of one process may hold before compression.
constexpr size_t maxLaneSize = size_t{4} << 30;
constexpr uint32_t maxStepDepth = 10'000;

/// Records are kept apart by what reads them, so that a ranking never decompresses IR.
enum class Lane : uint8_t { Events, Ir, Decisions, Gpu, Lineage };
constexpr size_t laneCount = 5;

template <typename T> std::string_view bytesOf(const T& header) {
  return {reinterpret_cast<const char*>(&header), sizeof(header)};
}

/// Headers end with a checksum of all that precedes it in them.
template <typename T> uint32_t checksumOf(const T& header) {
  return static_cast<uint32_t>(hashBytes(bytesOf(header).substr(0, offsetof(T, checksum))));
}

struct FileHeader {
  static constexpr std::array<char, 8> expectedMagic{'P', 'A', 'S', 'S', 'T', 'R', 'C', '\n'};

  std::array<char, 8> magic = expectedMagic;
  /// Nanoseconds since 1970 at the process's time 0. Processes are numbered in this order.
  uint64_t startUnixNs = 0;
  uint16_t version = formatVersion;
  uint16_t oldestReader = 2;
  uint32_t checksum = 0;
};
static_assert(sizeof(FileHeader) == 24);

struct ChunkHeader {
  static constexpr std::array<char, 3> expectedMagic{'\xC7', 'P', 'K'};

  std::array<char, 3> magic = expectedMagic;
  Lane lane = Lane::Events;
  uint32_t stream = 0;
  /// Counts from 0 in each lane of each stream, so a missing chunk shows.
  uint32_t sequence = 0;
  uint32_t rawSize = 0;
  uint32_t storedSize = 0;
  /// Lets a reader number the steps of a whole build without decompressing them.
  uint32_t stepsBegun = 0;
  uint32_t payloadChecksum = 0;
  uint32_t checksum = 0;
};
static_assert(sizeof(ChunkHeader) == 32);

/// The compiler writes records into a shared mapping of the tail file, so they outlive a kill
/// without a system call each.
struct TailHeader {
  static constexpr std::array<char, 3> expectedMagic{'\xC7', 'P', 'T'};

  std::array<char, 3> magic = expectedMagic;
  Lane lane = Lane::Events;
  uint32_t stream = 0;
  /// The chunk that these records will become. They are stale once that chunk exists.
  uint32_t sequence = 0;
  /// Bytes of whole records.
  uint32_t committed = 0;
};
static_assert(sizeof(TailHeader) == 16);

/// `clang-12-ab.ptrace` has the tails `clang-12-ab.ptrace.STREAM-LANE.ptail`.
inline std::string tailPath(const std::string& processPath, uint32_t stream, Lane lane) {
  return processPath + "." + std::to_string(stream) + "-" + std::to_string(static_cast<int>(lane)) +
         std::string(tailExtension);
}

} // namespace passtrace::format
