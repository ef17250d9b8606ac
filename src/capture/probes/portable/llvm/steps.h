#pragma once

// What both of LLVM's pass managers share: steps, and the looks at the IR around them.

#include "capture/probes/emitted_object.h"
#include "capture/probes/portable/llvm/module_history.h"
#include "capture/probes/portable/probe.h"

namespace passtrace::portable {

constexpr std::string_view llvmSubject = "LLVM's passes";

struct LlvmPass {
  PassId id{};
  Level level{};
  bool container = false;
  /// It only computes or drops an analysis.
  bool inert = false;
  /// Run on a call-graph component, it changes no function outside it unless it replaces one.
  bool staysLocal = false;
  bool isLoopAdaptor = false;
  /// The filters keep its IR.
  bool selected = false;
};

/// What a pass runs on.
struct LlvmTarget {
  enum Kind {
    Module,
    Function,
    Loop,
    LoopNest,
    Region,
    Component,
    LegacyComponent,
    MachineFunction
  };
  Kind kind;
  Address object;
};

/// One thread's steps in one host's LLVM.
class LlvmSteps {
public:
  LlvmSteps(const Host& host, format::Stream& stream);

  /// This thread's, or null if nothing is recorded or this LLVM is not as we know it.
  static LlvmSteps* find(const Host& host);
  /// The same, but it starts no recording.
  static LlvmSteps* findStarted(const Host& host);

  LlvmWorkspace& workspace() { return work_; }
  bool isInLoopAdaptor() const { return !open_.empty() && open_.back().pass.isLoopAdaptor; }
  bool isWatched() const { return !open_.empty() && open_.back().watched; }
  bool idle() const { return open_.empty(); }
  LlvmPass definePass(const format::PassRecord& pass);

  /// Runs a pass as a step. `describe` gives its LlvmPass. `run` runs it, and returns whether it
  /// says that it changed anything.
  template <typename Describe, typename Run>
  void record(LlvmTarget target, const Describe& describe, const Run& run) {
    bool begun = false;
    if (recorder::Thread* thread = recorder::startedThread()) {
      const recorder::Hook hook(*thread);
      begun = guarded(llvmSubject, [&] { begin(hook, describe(), target); });
    }
    const bool claimsChange = run();
    if (begun)
      end(claimsChange);
  }

  /// Runs a whole pipeline. Before the outermost, the host may have done anything to the module.
  Returned runPipeline(const Call& call, Address module, std::string_view phase);

  /// Marks the innermost step.
  void noteError();
  /// The module of the innermost step or pipeline, or null.
  ModuleHistory* module() const;
  /// The function of the innermost step, or null.
  MemberUnit* function() const;

  struct EmittedFunction {
    probes::EmittedUnits units;
    /// It was printed as text, and its assembly is wanted.
    bool awaitsAssembler = false;
    uint32_t printedCount = 0;
  };
  /// The last module whose code was generated on this thread, with its functions by their symbols.
  struct Emitted {
    UnitId module{};
    std::unordered_map<std::string, EmittedFunction> functions;
    bool isComplete = false;
  };
  Emitted emitted;

  /// What the pass managers have looked up, by whatever identifies a pass to them.
  std::unordered_map<Address, LlvmPass> passes;

private:
  struct OpenStep {
    LlvmPass pass;
    ModuleHistory* module;
    /// Empty for the whole module.
    std::vector<MemberUnit*> functions;
    bool isComponent = false;
    bool watched = false;
    bool failed = false;
  };

  void begin(const recorder::Hook& hook, const LlvmPass& pass, LlvmTarget target);
  void end(bool claimsChange);
  ModuleHistory& historyOf(Address module);
  UnitId findUnit(LlvmTarget target, OpenStep& step);
  UnitId loopUnit(MemberUnit& function, Address loop);
  UnitId componentUnit(OpenStep& step);
  void lookBefore(const OpenStep& step);
  void lookAfter(const OpenStep& step, bool claimsChange);
  template <typename Look> void tryLook(ModuleHistory& module, const Look& look);

  LlvmWorkspace work_;
  std::vector<OpenStep> open_;
  std::vector<ModuleHistory*> pipelines_;
  /// The function that the last look left up to date.
  const MemberUnit* fresh_ = nullptr;
  std::vector<Address> component_;
};

/// Each of LLVM's parts adds its hooks, and they go in together.
void addLifetimeHooks(EntryHooks& hooks);
void addNewPassHooks(EntryHooks& hooks);
void addLegacyPassHooks(EntryHooks& hooks);
void addDiagnosticHooks(EntryHooks& hooks);
void addCodeSizeHooks(EntryHooks& hooks);
void addKernelHooks(EntryHooks& hooks);

} // namespace passtrace::portable
