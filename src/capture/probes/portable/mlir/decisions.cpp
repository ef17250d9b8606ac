#include "capture/probes/portable/mlir/decisions.h"

#include "capture/probes/portable/mlir/patterns.h"
#include "capture/probes/portable/mlir/steps.h"
#include "capture/probes/portable/state.h"
#include "format/checksum.h"
#include "format/folds.h"
#include "format/pattern_tally.h"

namespace passtrace::portable::mlir {
namespace {

using namespace format;

constexpr std::string_view patternsSubject = "MLIR's patterns";

const WantedName applyGreedily("_ZN4mlir21applyPatternsGreedilyERNS_6RegionERKNS_"
                               "23FrozenRewritePatternSetENS_19GreedyRewriteConfigEPb");
/// The greedy driver calls it once in each iteration.
const WantedName
    processWorklist("_ZN12_GLOBAL__N_126GreedyPatternRewriteDriver15processWorklistEv");

struct Decider {
  Decider(const Host& host, Stream& stream) : host(host), writer(stream) {}

  SourcePlace sourcePlace(const std::optional<Place>& place) {
    return place ? SourcePlace{writer.text(place->file), place->line, place->column}
                 : SourcePlace{};
  }

  TextId nameOf(Address pattern) {
    TextId& id = patternNames[patternKey(host, pattern)];
    if (id == TextId::None)
      id = writer.text(patternName(host, pattern));
    return id;
  }

  TextId nameOfFold(std::string_view operation) {
    TextId& id = foldNames[hashBytes(operation)];
    if (id == TextId::None)
      id = writer.text(fmt::format("{}{}", foldPrefix, operation));
    return id;
  }

  const Host& host;
  const Layout* layout = nullptr;
  DecisionWriter writer;
  /// One for each open step.
  std::deque<PatternTally> tallies;
  std::unordered_map<uint64_t, TextId> patternNames;
  std::unordered_map<uint64_t, TextId> foldNames;
};

/// Null outside a step.
Decider* currentDecider(const Host& host) {
  const OpenStep* step = innermostStep();
  recorder::Thread* thread = step != nullptr && step->host == &host ? threadToRecord() : nullptr;
  if (thread == nullptr)
    return nullptr;
  const recorder::OwnAllocations own;
  auto& decider = threadState<Decider>(host, thread->stream());
  return decider.tallies.empty() ? nullptr : &decider;
}

void note(const auto& work) {
  const recorder::OwnAllocations own;
  guarded(patternsSubject, work);
}

Returned onMatchAndRewrite(const Call& call) {
  const PatternCallbacks theirs = PatternCallbacks::of(call);
  Decider* decider = currentDecider(call.host());
  if (decider == nullptr)
    return theirs.passTo(call);

  // A rewrite may erase the operation.
  const Address kind = Operation{call[1]}.kind();
  const Address location = Operation{call[1]}.location();
  PatternTally& tally = decider->tallies.back();
  uint64_t start = 0;
  std::optional<uint64_t> spent;

  auto begin = [&](Address pattern) {
    if (!theirs.canApply.allows(pattern))
      return false;
    spent.reset();
    start = recorder::monotonicNs();
    return true;
  };
  auto mismatch = [&](Address pattern) {
    const uint64_t time = spent ? *spent : recorder::monotonicNs() - start;
    note([&] { tally.noteMismatch(decider->nameOf(pattern), time); });
    return theirs.onFailure.allows(pattern);
  };
  auto rewrite = [&](Address pattern) {
    spent = recorder::monotonicNs() - start;
    // Dialect conversion now legalises what the pattern made, and undoes it if it cannot.
    if (!theirs.onSuccess.allows(pattern))
      return false;
    note([&] {
      const Layout& layout = *decider->layout;
      tally.noteRewrite(decider->nameOf(pattern), *spent,
                        decider->writer.argument(argument_key::operation, layout.nameOfKind(kind)),
                        decider->sourcePlace(firstPlaceIn(decider->host, layout, location)));
    });
    return true;
  };
  return PatternCallbacks{PatternCallback::to(begin), PatternCallback::to(mismatch),
                          PatternCallback::to(rewrite)}
      .passTo(call);
}

Returned onFold(const Call& call) {
  Decider* decider = currentDecider(call.host());
  if (decider == nullptr)
    return call.callOriginal();
  const uint64_t start = recorder::monotonicNs();
  const Returned folded = call.callOriginal();
  const uint64_t spent = recorder::monotonicNs() - start;
  note([&] {
    const Layout& layout = *decider->layout;
    const Operation op{call[0]};
    const std::string_view name = layout.nameOfKind(op.kind());
    PatternTally& tally = decider->tallies.back();
    if (folded.asBool())
      tally.noteRewrite(decider->nameOfFold(name), spent,
                        decider->writer.argument(argument_key::operation, name),
                        decider->sourcePlace(firstPlaceIn(decider->host, layout, op.location())));
    else
      tally.noteMismatch(decider->nameOfFold(name), spent);
  });
  return folded;
}

Returned onApplyGreedily(const Call& call) {
  // It is passed in memory, and this is more than any major's.
  using Config = std::array<Address, 16>;
  const Returned converged = call.original<Returned(Address, Address, Config, Address)>()(
      call[0], call[1], call.onStack<Config>(), call[2]);
  if (Decider* decider = converged.asBool() ? nullptr : currentDecider(call.host()))
    note([&] { decider->tallies.back().noteNotConverged(); });
  return converged;
}

Returned onIteration(const Call& call) {
  if (Decider* decider = currentDecider(call.host()))
    decider->tallies.back().beginIteration();
  return call.callOriginal();
}

const Probe patternProbe(patternsSubject, [](const Host&, const Image& image, EntryHooks& hooks) {
  if (!recorder::settings().decisions)
    return;
  hooks.add(matchAndRewrite, onMatchAndRewrite);
  if (image.defines(foldOperation))
    hooks.add(foldOperation, onFold);
  // Without the iterations, every pattern that ever fired would seem to keep firing.
  if (image.defines(processWorklist)) {
    hooks.add(processWorklist, onIteration);
    hooks.add(applyGreedily, onApplyGreedily);
  }
});

} // namespace

void beginPatternTally(const Host& host, Stream& stream, StepRef step) {
  auto& decider = threadState<Decider>(host, stream);
  decider.layout = knownLayout(host, stream);
  decider.tallies.emplace_back(decider.writer, step);
}

void endPatternTally(const Host& host, Stream& stream) {
  auto& decider = threadState<Decider>(host, stream);
  decider.tallies.back().flush();
  decider.tallies.pop_back();
}

void recordRemark(const Host& host, const recorder::Hook& hook, std::string_view text,
                  const std::optional<Place>& place) {
  auto& decider = threadState<Decider>(host, hook.stream());
  hook.stream().write(DecisionRecord{.kind = DecisionKind::Remark,
                                     .step = hook.openStep(),
                                     .name = decider.writer.text("Remark"),
                                     .message = {decider.writer.argument("Remark", text)},
                                     .place = decider.sourcePlace(place)});
}

} // namespace passtrace::portable::mlir
