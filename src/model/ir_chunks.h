#pragma once

#include "format/lane_reader.h"
#include "format/records.h"
#include "model/assembly_store.h"

#include <atomic>
#include <mutex>

namespace passtrace {

/// A process's IR lane. Nine tenths of it are the edits of versions, of which a query needs few. So
/// it keeps only where those lie, and decompresses a chunk again when its edits are asked for.
class IrChunks {
public:
  struct Record {
    uint32_t tag = 0;
    /// Of a fragment's or a definition's fields, or of a version's edits.
    uint32_t offset = 0;
    uint32_t size = 0;
    UnitId unit{};
    uint32_t version = 0;
  };

  struct Chunk {
    uint32_t stream = 0;
    /// Those that can be trusted: ids are relative, and each version builds on the last, so a
    /// stream's records stop at its first loss.
    std::vector<Record> records;
    /// The fields of its fragments and definitions. A `ByteBlock` can be read at any of them.
    std::string fields;
  };

  /// Reads the lane on several cores. It may stop once it has the first `versions` versions, a
  /// number that another thread can lower meanwhile.
  explicit IrChunks(const format::ProcessFile& file,
                    const std::atomic<size_t>& versions = SIZE_MAX);

  /// In order of stream and sequence.
  std::span<const Chunk> chunks() const { return chunks_; }
  const std::vector<Caveat>& caveats() const { return caveats_; }
  uint64_t rawSize() const { return lane_.rawSize(); }

  /// The bytes that the offsets of a chunk's versions count from. Threads may call it at once.
  std::string_view editsIn(size_t chunk);

  AssemblyStore& assembly() { return assembly_; }

private:
  struct Edits {
    std::mutex lock;
    std::unique_ptr<char[]> bytes;
  };

  format::LaneReader lane_;
  std::vector<Chunk> chunks_;
  std::vector<Edits> edits_;
  std::vector<Caveat> caveats_;
  AssemblyStore assembly_{lane_};
};

} // namespace passtrace
