#pragma once

#include "analysis/lineage/track.h"
#include "model/process_with_ir.h"

namespace passtrace {

/// The tracks of one process, each traced when it is first needed.
class TrackSet {
public:
  TrackSet(const Recording& recording, size_t process);

  const Process& process() const { return store_.process(); }
  IrStore& store() const { return store_; }
  DefinitionTexts& texts() { return texts_; }
  const RecordedLinks& links() const { return links_; }

  const std::vector<Succession>& successions() const { return successions_; }
  /// Null for a unit with no IR of its own.
  const Succession* successionOf(UnitId unit) const;
  /// Threads may ask for different tracks at once.
  Track* trackOf(UnitId unit);
  /// Frees a track to which nothing refers.
  void forget(UnitId unit);

  /// The units of a level that ever had this name, or this name and a suffix from ThinLTO.
  std::vector<UnitId> unitsNamed(std::string_view symbol, Level level);

private:
  ProcessWithIr loaded_;
  IrStore& store_;
  DefinitionTexts texts_;
  RecordedLinks links_;
  std::vector<Succession> successions_;
  std::vector<const Succession*> byUnit_;
  std::vector<std::unique_ptr<Track>> tracks_;
  std::unordered_multimap<std::string_view, UnitId> byName_;
};

} // namespace passtrace
