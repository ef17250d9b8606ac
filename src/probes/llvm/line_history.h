#pragma once

#include "probes/llvm/line_encoder.h"
#include "probes/llvm/watched_words.h"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/RecyclingAllocator.h>

namespace passtrace::llvm_probe {

class LineHistory;

/// Hears when an instruction or block is freed, since the next is often made at the same address.
class LineHandle final : public llvm::CallbackVH {
public:
  LineHandle(LineHistory& history, const llvm::Value* value, LineId id)
      : CallbackVH(value), history_(history), id_(id) {}

private:
  void deleted() override;

  LineHistory& history_;
  LineId id_;
};

/// What is remembered of one line.
struct TrackedLine {
  LineId id{};
  bool freed = false;
  /// It must be encoded again, even if its signature is the same.
  bool suspect = false;
  /// Of its encoding in the last version, or 0 if it is new.
  uint64_t hash = 0;
  const llvm::Type* type = nullptr;
  /// Null for a line that is not a value.
  LineHandle* handle = nullptr;
};

/// What all the histories of a module use while they are updated.
struct LineWorkspace {
  explicit LineWorkspace(Encoders& shared) : encoders(shared), lines(shared) {}

  Encoders& encoders;
  LineEncoder lines;
  Sightings sightings;
  /// Only for the function that passes are working through, which keeps the list in the cache.
  WatchedWords words;
  const LineHistory* watched = nullptr;
  const LineHistory* lastUpdated = nullptr;
  format::EditWriter edits;
  std::vector<TrackedLine> current;
  /// Where each line of `current` was in the last version.
  std::vector<uint32_t> origins;
  llvm::RecyclingAllocator<llvm::BumpPtrAllocator, LineHandle> handles;
};

/// The lines of one function or global as they were last recorded, each with its identity.
class LineHistory {
public:
  explicit LineHistory(LineWorkspace& workspace) : workspace_(workspace) {}
  LineHistory(const LineHistory&) = delete;
  LineHistory& operator=(const LineHistory&) = delete;

  /// Compares `global` with the last version. If its text differs, the result is true, and the
  /// workspace holds the edits.
  bool update(const llvm::GlobalValue& global);

  /// Makes the next update encode every line, whatever its signature.
  void distrust() { distrusted_ = true; }
  bool hasHeader(const llvm::GlobalValue& global) const;
  uint32_t instructionCount() const { return instructionCount_; }
  /// Frees all that is remembered.
  void forget();

protected:
  ~LineHistory() { forget(); }

  /// The compiler has just freed one of the lines.
  virtual void lineFreed() = 0;

private:
  friend class LineHandle;

  uint32_t& placeOf(LineId id) { return places_[static_cast<size_t>(id)]; }
  void noteFreed(LineId id);
  void identify(llvm::ArrayRef<Sighting> now);
  TrackedLine startLine(const Sighting& sighting);
  void suspectUsersOf(const llvm::Value& value);
  void encode(const llvm::GlobalValue& global, llvm::ArrayRef<Sighting> now);
  void dropMissing();
  void shrinkTo(size_t lines);
  void release(const TrackedLine& line);

  LineWorkspace& workspace_;
  std::vector<Sighting> sightings_;
  std::vector<TrackedLine> lines_;
  llvm::DenseMap<const void*, LineId> byAddress_;
  /// Each line's place in `lines_`, by id.
  std::vector<uint32_t> places_{0};
  uint32_t storedCount_ = 0;
  uint32_t instructionCount_ = 0;
  bool distrusted_ = false;
  bool anyFreed_ = false;
  /// The kinds of line that an address used again has put in doubt, for this update.
  bool suspectRecords_ = false;
  bool suspectEdges_ = false;
};

} // namespace passtrace::llvm_probe
