#pragma once

#include "capture/probes/llvm/line_history.h"
#include "capture/probes/llvm/line_links.h"
#include "capture/probes/llvm/module_text.h"

#include <deque>

namespace passtrace::llvm_probe {

class ModuleTracker;

/// A function, variable or alias as a unit. It outlives its value, which it watches.
class GlobalUnit final : public llvm::CallbackVH, public LineHistory, public ConstantUser {
public:
  GlobalUnit(ModuleTracker& module, const llvm::GlobalValue& global);

  /// Null once it is deleted.
  const llvm::GlobalValue* global() const {
    return static_cast<const llvm::GlobalValue*>(getValPtr());
  }

  UnitId id{};
  std::string name;
  uint32_t version = 0;
  ModuleText::Member member;
  /// Whether its IR is kept: the filters want it, and it has not been `lost`.
  bool kept = false;
  bool lost = false;
  /// Whether it is in the module's list as last recorded.
  bool listed = false;
  /// Whether the recording has it as existing, and whether it has yet to be told its new name.
  bool present = false;
  bool renamed = false;
  /// Whether it waits to be looked at, whichever unit the running pass is for.
  bool queued = false;
  /// Its loops, by header.
  llvm::SmallDenseMap<const void*, UnitId, 2> loops;

private:
  void deleted() override;
  void lineFreed() override;
  void lineReplaced(LineId line, llvm::Value& replacement) override;
  void constantChanged() override;

  ModuleTracker& module_;
};

/// Keeps the recording of one module's IR up to date.
class ModuleTracker {
public:
  /// Who a change that is found belongs to.
  enum class Blame : uint8_t { OpenStep, Nobody };

  ModuleTracker(const llvm::Module& module, format::Stream& stream);
  ModuleTracker(const ModuleTracker&) = delete;
  ModuleTracker& operator=(const ModuleTracker&) = delete;

  /// Each hook starts with this, as the module may have moved to another thread.
  void writeTo(format::Stream& stream) { encoders_.fragments.writeTo(stream); }

  const llvm::Module& module() const { return encoders_.module; }
  Encoders& encoders() { return encoders_; }
  UnitId id() const { return id_; }
  GlobalUnit& unitOf(const llvm::GlobalValue& global) {
    // Many passes in a row run on one function.
    if (lastUnit_ == nullptr || lastUnit_->global() != &global)
      lastUnit_ = &lookUp(global);
    return *lastUnit_;
  }

  /// Null for one that has no unit yet, or that is in another module.
  const GlobalUnit* knownUnitOf(const llvm::GlobalValue& global) const {
    return units_.lookup(&global);
  }
  LineLinks& links() { return links_; }

  /// Keeps the name of a unit right while its IR is not being captured.
  void followName(GlobalUnit& unit);

  bool isRecorded() const { return version_ != 0; }
  /// False once there was no memory for its IR, or something that its units share was too large.
  bool keepsIr() const { return !workspace_.stopped; }
  /// Records what has changed in these units, in the globals that their new lines name, and in
  /// whatever lost an instruction or a constant.
  void capture(llvm::ArrayRef<GlobalUnit*> units, Blame blame);
  /// Records what has changed anywhere.
  void captureAll(Blame blame);
  /// Call it when a step has ended. Records a version that the step found, and may not have made.
  void writeDisowned();
  /// Runs `record`. If it throws for its size or for memory, the module's IR ends.
  template <typename Record> void guarded(Record record) {
    try {
      if (keepsIr())
        record();
    } catch (const probes::TooLarge&) {
      stop(probes::tooLargeCaveat);
    } catch (const std::bad_alloc&) {
      stop(probes::outOfMemoryCaveat);
    }
  }
  /// Ends the IR of a unit whose text is too large.
  void giveUp(GlobalUnit& unit, Blame blame);
  /// Whether this unit was the last to be captured, with no pass run since.
  bool isFresh(const GlobalUnit& unit) const { return fresh_ == &unit && queue_.empty(); }
  void notePassRan() { fresh_ = nullptr; }
  /// Changes whenever an unnamed global gets a number that it did not have.
  uint64_t unnamedRevision() const { return unnamedRevision_; }

  /// The units of call-graph cycles, by a hash of their members.
  llvm::DenseMap<uint64_t, UnitId> cycles;
  /// Passes that are running on the module.
  unsigned openSteps = 0;
  /// Whether the module was destroyed, so that another at its address is a different one.
  bool isGone() const { return diedOutsideSteps_ && units_.empty(); }

private:
  friend class GlobalUnit;

  /// What tells, in constant time, that a global was added.
  using Outline =
      std::tuple<size_t, const void*, const void*, const void*, const void*, const void*>;

  GlobalUnit& lookUp(const llvm::GlobalValue& global);
  void enqueue(GlobalUnit& unit);
  void enqueueIfChanged(GlobalUnit& unit);
  void noteDeleted(GlobalUnit& unit);
  Outline outline() const;
  ModuleText::Member memberFor(GlobalUnit& unit);
  bool listAppended();
  void listGlobals();
  void numberUnnamed();
  void checkName(GlobalUnit& unit);
  void captureUnit(GlobalUnit& unit);
  void captureQueued();
  void captureModuleText();
  void captureUnits(llvm::ArrayRef<GlobalUnit*> units);
  void captureEverything();
  void stop(const format::CaveatRecord& why);
  void distrustAll();
  void disownStrays(const GlobalUnit& unit, Strays strays);
  void write(format::ChangeRecord change, std::string_view edits);

  Encoders encoders_;
  LineWorkspace workspace_;
  ModuleText text_;
  LineLinks links_{*this};
  UnitId id_;
  uint32_t version_ = 0;

  std::deque<GlobalUnit> allUnits_;
  llvm::DenseMap<const llvm::GlobalValue*, GlobalUnit*> units_;
  /// In the order in which the module prints them.
  std::vector<GlobalUnit*> order_;
  std::vector<ModuleText::Member> members_;
  std::vector<GlobalUnit*> queue_;
  llvm::DenseMap<const llvm::GlobalValue*, unsigned> unnamedNumbers_;
  std::optional<format::ChangeRecord> disowned_;
  Outline outline_;
  bool listInDoubt_ = true;
  bool anyDeleted_ = false;
  bool listChanged_ = false;
  /// A node was defined again, which the module's next version stands for.
  bool metadataChanged_ = false;
  bool diedOutsideSteps_ = false;
  GlobalUnit* lastUnit_ = nullptr;
  const GlobalUnit* fresh_ = nullptr;
  Blame blame_ = Blame::Nobody;
  uint64_t versionCount_ = 0;
  uint64_t unnamedRevision_ = 0;
};

} // namespace passtrace::llvm_probe
