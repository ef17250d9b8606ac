#pragma once

#include "probes/llvm/line_encoder.h"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/RecyclingAllocator.h>

namespace passtrace::llvm_probe {

class LineHistory;

/// What is remembered of one line. As a value handle it hears when its instruction or block is
/// freed, since the next one is often made at the same address.
class TrackedLine final : public llvm::CallbackVH {
public:
  TrackedLine(LineHistory& history, const llvm::Value* value, LineId id)
      : CallbackVH(value), id(id), history_(history) {}

  LineId id;
  /// Its place in the last version.
  uint32_t index = 0;
  /// Of its encoding in the last version, or 0 if it is new.
  uint64_t hash = 0;
  const llvm::Type* type = nullptr;
  bool freed = false;
  /// Its signature is the same, and its text may still differ.
  bool suspect = false;

private:
  void deleted() override;

  LineHistory& history_;
};

/// What all the histories of a module use while they are updated.
struct LineWorkspace {
  explicit LineWorkspace(Encoders& shared) : encoders(shared), lines(shared) {}

  Encoders& encoders;
  LineEncoder lines;
  Sightings sightings;
  format::EditWriter edits;
  std::vector<TrackedLine*> current;
  llvm::RecyclingAllocator<llvm::BumpPtrAllocator, TrackedLine> allocator;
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
  friend class TrackedLine;

  void identify(llvm::ArrayRef<Sighting> now);
  void suspectUsersOf(const llvm::Value& value);
  void encode(const llvm::GlobalValue& global, llvm::ArrayRef<Sighting> now);
  void dropMissing();
  void destroy(TrackedLine* line);

  LineWorkspace& workspace_;
  std::vector<Sighting> sightings_;
  std::vector<TrackedLine*> lines_;
  llvm::DenseMap<const void*, TrackedLine*> byAddress_;
  uint32_t lastId_ = 0;
  uint32_t storedCount_ = 0;
  uint32_t instructionCount_ = 0;
  bool distrusted_ = false;
  bool anyFreed_ = false;
  /// The kinds of line that an address used again has put in doubt, for this update.
  bool suspectRecords_ = false;
  bool suspectEdges_ = false;
};

} // namespace passtrace::llvm_probe
