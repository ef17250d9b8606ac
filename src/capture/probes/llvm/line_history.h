#pragma once

#include "capture/probes/llvm/layout_check.h"
#include "capture/probes/llvm/line_encoder.h"
#include "capture/probes/llvm/line_list.h"
#include "capture/probes/llvm/loop_reach.h"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/RecyclingAllocator.h>

namespace passtrace::llvm_probe {

class LineHistory;

/// Hears when an instruction or block is freed, since the next is often made at the same address,
/// and when an instruction is replaced.
class LineHandle final : public llvm::CallbackVH {
public:
  LineHandle(LineHistory& history, const llvm::Value* value, LineId id)
      : CallbackVH(value), history_(history), id_(id) {}

private:
  void deleted() override;
  void allUsesReplacedWith(llvm::Value* replacement) override;

  LineHistory& history_;
  LineId id_;
};

/// Changes that a look found in lines which earlier, confined looks had left out. There is no
/// telling which pass made them.
enum class Strays : uint8_t { None, Alone, BesideOwnChanges };

/// The lines that the running loop pass can change. See confined_look.cpp.
struct Confinement {
  struct Span {
    uint32_t first;
    uint32_t last;
    void include(uint32_t position) {
      first = std::min(first, position);
      last = std::max(last, position);
    }
  };

  /// Whose next update it applies to, if anyone's.
  const LineHistory* history = nullptr;
  LoopReach reach;
  /// Sorted.
  std::vector<LineId> ids;
  Span core{};
  /// What the last update found.
  Strays strays = Strays::None;
  /// False once there have been strays.
  bool allowed = true;
};

/// What all the histories of a module use while they are updated.
struct LineWorkspace {
  explicit LineWorkspace(Encoders& shared)
      : encoders(shared), lines(shared),
        attachments(attachmentTableOf(shared.module.getContext())) {}

  Encoders& encoders;
  LineEncoder lines;
  const AttachmentTable* attachments;
  /// If not, every line counts as broken, and its signature decides.
  const bool watchesWords = layoutsFitHost();
  /// An allocation failed, perhaps halfway through an update. No line is looked at again, and their
  /// handles stay where they are.
  bool stopped = false;
  const LineHistory* lastSeen = nullptr;
  format::EditWriter edits;
  LineRewrite rewrite;
  std::vector<uint32_t> broken;
  /// The place at which the lines that are being rewritten start.
  uint32_t first = 0;
  /// Where each of those was in the last version, marked if it must be encoded again.
  std::vector<uint32_t> origins;
  /// Values whose users cannot tell from an address that they now name something else.
  std::vector<const llvm::Value*> doubted;
  std::vector<const llvm::Instruction*> terminators;
  llvm::RecyclingAllocator<llvm::BumpPtrAllocator, LineHandle> handles;
  Confinement confinement;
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

  /// Lets the next update look only at what a pass that stays near this loop can change, if that
  /// pays and those lines are up to date.
  bool confineTo(const llvm::Loop& loop);
  /// Whether confined updates have left lines out since the last look at all of them.
  bool hasUncheckedLines() const { return unchecked_; }

  /// Fetches the memory that an update starts with.
  void prefetch() const { lines_.prefetch(); }

  /// Makes the next update encode every line, whatever its signature.
  void distrust() { distrusted_ = true; }
  bool hasHeader(const llvm::GlobalValue& global) const;
  /// None unless the last update saw this very value.
  LineId idOf(const llvm::Value& value) const;
  uint32_t instructionCount() const { return instructionCount_; }
  /// Tells the watcher, if there is one, where the last update put each instruction.
  void showLines(const llvm::GlobalValue& global, UnitId unit, uint32_t version) const;
  /// Frees all that is remembered.
  void forget();

protected:
  ~LineHistory() { forget(); }

  /// The compiler has just freed one of the lines.
  virtual void lineFreed() = 0;
  virtual void lineReplaced(LineId id, llvm::Value& replacement) = 0;

private:
  friend class LineHandle;

  /// A stretch of lines that runs to the end of the list, and the IR that now stands in its place.
  struct Window {
    uint32_t first;
    const llvm::Value* start;
    /// The first line after it. Null at the end of the function.
    const llvm::Value* stop = nullptr;
  };

  /// The label or instruction that prints next, or null.
  static const llvm::Value* following(const llvm::Value& line);
  static std::pair<const void*, size_t> bucketsOf(const AttachmentTable* table);

  void noteFreed(LineId id);
  void findBroken();
  bool hasOutline(const llvm::GlobalValue& global) const;
  uint32_t find(const void* object, LineKind kind, uint32_t expected) const;
  uint32_t startOfRecords(uint32_t place) const;
  uint32_t nextValue(uint32_t place) const;
  void startRewrite(uint32_t first);
  void walk(const llvm::GlobalValue& global);
  void walkBody(const llvm::Value* start, const llvm::Value* stop, uint32_t expected);
  bool finishUpdate(const llvm::Function* function);
  uint32_t keepRunFrom(uint32_t place);
  void lookAt(const llvm::Instruction& instruction, uint32_t place);
  TrackedLine identify(const Sighting& sighting, uint32_t place);
  void suspectUsersOf(const llvm::Value& value);
  void checkLabelsOfSuccessors();
  void suspectDoubtedKinds();
  void encode(bool hasBody);
  void release(const TrackedLine& line);

  bool mayLookInPart(const llvm::GlobalValue& global) const;
  /// As `update`, or nothing if that must look at all lines.
  std::optional<bool> updateConfined(const llvm::Function& function);
  std::optional<Window> openWindow(Confinement::Span span, const llvm::Function& function);
  bool isSelfContained(const Window& window) const;
  bool isInWindow(LineId id, uint32_t first) const;
  bool differs(uint32_t place) const;
  void findStrays(bool confined);

  LineWorkspace& workspace_;
  LineList lines_;
  llvm::DenseMap<const void*, LineId> byAddress_;
  const llvm::BasicBlock* lastBlock_ = nullptr;
  /// The attachment table's buckets and their size, as the watches know them.
  std::pair<const void*, size_t> buckets_;
  /// The lines of the last version, and whether a closing brace came after them.
  uint32_t storedCount_ = 0;
  bool storedBrace_ = false;
  uint32_t instructionCount_ = 0;
  /// Since the last update.
  uint32_t freedCount_ = 0;
  bool distrusted_ = false;
  bool unchecked_ = false;
  bool anyHoldsNumbers_ = false;
  /// The kinds of line that an address used again has put in doubt, for this update.
  bool suspectRecords_ = false;
  bool suspectEdges_ = false;
};

} // namespace passtrace::llvm_probe
