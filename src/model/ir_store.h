#pragma once

#include "format/ir_text.h"
#include "model/process.h"

#include <unordered_map>

namespace passtrace {

/// One process's IR lane, indexed. It replays versions on demand. Threads may share it as long as
/// no two ask for the lines of the same unit.
class IrStore {
public:
  IrStore(const format::ProcessFile& file, const Process& process);
  /// For an IR lane that has already been read.
  IrStore(format::LaneContent content, const Process& process);

  const Process& process() const { return process_; }
  const std::vector<Caveat>& caveats() const { return content_.caveats; }

  /// Whether the unit existed at `moment` with its IR kept. That IR may since have been lost.
  bool keptAt(UnitId unit, Moment moment) const;

  /// The unit's lines at `moment`, valid until the next call for that unit. Going forward in time
  /// is cheap. Throws an Error if they were not kept or are lost.
  const format::UnitLines& linesAt(UnitId unit, Moment moment);

  /// No fragment or definition has this id or a higher one.
  size_t idCount() const { return entries_.size(); }
  /// Empty if the id names only a definition.
  std::optional<std::string_view> fragment(FragmentId id) const;
  /// What the id stood for at `moment`, if it names a definition.
  std::optional<format::DefinitionRecord> definition(FragmentId id, Moment moment) const;

private:
  /// A fragment's body or a definition's fields.
  struct Entry {
    const char* bytes = nullptr;
    uint32_t size = 0;
    enum Kind : uint8_t { Missing, Fragment, Definition } kind = Missing;
    bool hasMore = false;

    std::string_view view() const { return {bytes, size}; }
  };
  /// A definition for an id that already has a fragment or a definition.
  struct Later {
    Moment since{};
    std::string_view fields;
  };
  struct Replay {
    std::vector<std::optional<std::string_view>> edits;
    format::UnitLines lines;
    uint32_t version = 0;
  };

  void indexStream(const format::StreamChunks& stream, size_t idLimit);
  Moment momentOf(UnitId unit, uint32_t version) const;

  const Process& process_;
  format::LaneContent content_;
  std::vector<Entry> entries_;
  std::unordered_map<FragmentId, std::vector<Later>> later_;
  std::vector<Replay> units_;
};

} // namespace passtrace
