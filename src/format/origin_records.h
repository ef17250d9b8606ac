#pragma once

// What the compiler was seen to do to its IR, and from where. Only the replay that `--origins`
// makes, and then deletes, has these records. Objects are numbered from 1, and no number is reused.

#include "format/records.h"

namespace passtrace {

enum class ActKind : uint8_t {
  Created,
  /// A word of the object was written. The other is the object that it used to name, if any.
  Changed,
  /// Its name or metadata was set, perhaps to what it was.
  Annotated,
  /// To another block.
  Moved,
  /// Its uses were handed on, to the other if there is one.
  Replaced,
  Erased,
};

} // namespace passtrace

namespace passtrace::format {

struct ActRecord {
  using Kind = RecordKind<Lane::Lineage, 5>;
  static constexpr int fileShift = 48;

  ActKind kind{};
  uint32_t object = 0;
  uint32_t other = 0;
  /// The innermost open step of this stream.
  uint32_t stepOrdinal = 0;
  /// The same for all acts of one try of an MLIR pattern or fold, or 0.
  uint32_t attempt = 0;
  std::string_view pattern;
  /// From the innermost: an address in a file, and above `fileShift` an index into `files`.
  std::vector<uint64_t> frames;
  std::vector<std::string_view> files;
  auto fields() {
    return std::tie(kind, object, other, stepOrdinal, attempt, pattern, frames, files);
  }
};

/// Which object each of some lines of a version stands for.
struct LineObjectsRecord {
  using Kind = RecordKind<Lane::Lineage, 6>;
  UnitId unit{};
  uint32_t version = 0;
  std::vector<uint32_t> lines;
  std::vector<uint32_t> objects;
  auto fields() { return std::tie(unit, version, lines, objects); }
};

} // namespace passtrace::format
