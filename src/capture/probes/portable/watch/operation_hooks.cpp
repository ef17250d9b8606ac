// MLIR's operations as they are made, copied, replaced, erased and translated.

#include "capture/probes/portable/mlir/operation.h"
#include "capture/probes/portable/mlir/patterns.h"
#include "capture/probes/portable/watch/act_log.h"
#include "capture/probes/portable/watch/lineage.h"
#include "capture/probes/portable/watch/watchers.h"
#include "format/folds.h"
#include "support/error.h"

#include <utility>

namespace passtrace::portable::watch {
namespace {

using mlir::PatternCallback;
using mlir::PatternCallbacks;

// One function of each group may be inlined in another, but other code calls one of them.
const SymbolFamily createOperation("_ZN4mlir9Operation6createE");
const std::array<SymbolFamily, 2> cloneOperation{
    SymbolFamily("_ZN4mlir9Operation5cloneE"),
    SymbolFamily("_ZN4mlir9Operation19cloneWithoutRegionsE")};
const std::array<WantedName, 4> destroyOperation{
    WantedName("_ZN4mlir9Operation5eraseEv"), WantedName("_ZN4mlir9Operation7destroyEv"),
    WantedName("_ZN4mlir9OperationD2Ev"),
    WantedName("_ZN4llvm12ilist_traitsIN4mlir9OperationEE10deleteNodeEPS2_")};
const std::array<WantedName, 3> replaceWithValues{
    WantedName("_ZN4mlir12RewriterBase9replaceOpEPNS_9OperationENS_10ValueRangeE"),
    WantedName("_ZN4mlir12RewriterBase20replaceAllOpUsesWithEPNS_9OperationENS_10ValueRangeE"),
    WantedName("_ZN4mlir25ConversionPatternRewriter9replaceOpEPNS_9OperationENS_10ValueRangeE")};
const std::array<WantedName, 3> replaceWithOperation{
    WantedName("_ZN4mlir12RewriterBase9replaceOpEPNS_9OperationES2_"),
    WantedName("_ZN4mlir12RewriterBase20replaceAllOpUsesWithEPNS_9OperationES2_"),
    WantedName("_ZN4mlir25ConversionPatternRewriter9replaceOpEPNS_9OperationES2_")};
const SymbolFamily
    replaceWithLists("_ZN4mlir25ConversionPatternRewriter21replaceOpWithMultipleEPNS_"
                     "9OperationEON4llvm11SmallVectorINS4_INS_5ValueELj6EEE");
/// The operation stays until the whole conversion has succeeded.
const WantedName eraseLater("_ZN4mlir25ConversionPatternRewriter7eraseOpEPNS_9OperationE");
const std::array<SymbolFamily, 2> translateOperation{
    SymbolFamily("_ZN4mlir4LLVM17ModuleTranslation16convertOperationERNS_9OperationE"),
    SymbolFamily("_ZN4mlir4LLVM17ModuleTranslation20convertOperationImplERNS_9OperationE")};

const Symbol<Address(const Address* value)> definerOf("_ZNK4mlir5Value13getDefiningOpEv");
const Symbol<Address(const Address* range, ptrdiff_t index)>
    valueInRange("_ZN4mlir10ValueRange20dereference_iteratorE", WantedName::Match::Prefix);

/// A fold has given values for an operation, and what its caller now does with them is its work.
[[gnu::tls_model("initial-exec")]] thread_local bool foldIsOpen;

void closeFold(ActLog& log) {
  if (std::exchange(foldIsOpen, false))
    log.resumeAttempt({});
}

template <typename Element> std::span<const Element> smallVectorAt(Address vector) {
  return {load<const Element*>(vector), load<uint32_t>(vector + sizeof(Address))};
}

/// Tells the ActLog, or the lineage, whichever there is.
void tell(const auto& toLog, const auto& toLineage) {
  if (ActLog* log = ActLog::current())
    inWatchHook([&] { toLog(*log); });
  else if (followsOperations())
    inWatchHook(toLineage);
}

Returned onCreate(const Call& call) {
  const Returned made = callWithStack(call);
  tell([&](ActLog& log) { log.note(ActKind::Created, made.first); },
       [&] { noteCreated(made.first); });
  return made;
}

Returned onClone(const Call& call) {
  const Returned copy = callWithStack(call);
  // `create` may be inlined in it.
  tell([&](ActLog& log) { log.note(ActKind::Created, copy.first); },
       [&] { noteCopied(call[0], copy.first); });
  return copy;
}

Returned onDestroy(const Call& call) {
  tell(
      [&](ActLog& log) {
        log.note(ActKind::Erased, call[0]);
        closeFold(log);
      },
      [&] { noteDestroyed(call[0]); });
  return call.callOriginal();
}

/// `findHeirs` lists the operations that take over from the call's.
Returned replace(const Call& call, const auto& findHeirs) {
  tell(
      [&](ActLog& log) {
        const std::vector<Address> heirs = findHeirs();
        log.note(ActKind::Replaced, call[1], heirs.empty() ? 0 : heirs.front());
      },
      [&] { noteReplaced(call[1], findHeirs()); });
  const Returned result = call.callOriginal();
  tell(closeFold, [] {});
  return result;
}

void addDefiner(const Call& call, Address value, std::vector<Address>& heirs) {
  if (const Address op = value != 0 ? call.host()[definerOf](&value) : 0)
    heirs.push_back(op);
}

Returned onReplaceWithValues(const Call& call) {
  return replace(call, [&] {
    std::vector<Address> heirs;
    for (ptrdiff_t i = 0; i < static_cast<ptrdiff_t>(call[3]); ++i)
      addDefiner(call, call.host()[valueInRange](&call.arguments[2], i), heirs);
    return heirs;
  });
}

Returned onReplaceWithLists(const Call& call) {
  return replace(call, [&] {
    using ValueList = std::array<Address, 2 + 6>;
    std::vector<Address> heirs;
    for (const ValueList& list : smallVectorAt<ValueList>(call[2]))
      for (const Address value : smallVectorAt<Address>(reinterpret_cast<Address>(&list)))
        addDefiner(call, value, heirs);
    return heirs;
  });
}

Returned onReplaceWithOperation(const Call& call) {
  return replace(call, [&] { return std::vector{call[2]}; });
}

Returned onEraseLater(const Call& call) {
  return replace(call, [] { return std::vector<Address>(); });
}

Returned onTryPatterns(const Call& call) {
  const PatternCallbacks theirs = PatternCallbacks::of(call);
  ActLog::Attempt outer;
  std::optional<Rewrite> rewrite;
  tell(
      [&](ActLog& log) {
        closeFold(log);
        outer = log.resumeAttempt({});
      },
      [&] { rewrite.emplace(call[1]); });

  auto begin = [&](Address pattern) {
    if (!theirs.canApply.allows(pattern))
      return false;
    tell([&](ActLog& log) { log.beginAttempt(mlir::patternName(call.host(), pattern)); },
         [&] { rewrite.value().begin(); });
    return true;
  };
  auto failed = [&](Address pattern) {
    tell([](ActLog& log) { log.resumeAttempt({}); }, [&] { rewrite.value().abandon(); });
    return theirs.onFailure.allows(pattern);
  };
  // Dialect conversion now legalises what the pattern made, and undoes it if it cannot.
  auto applied = [&](Address pattern) {
    tell([](ActLog& log) { log.resumeAttempt({}); }, [&] { rewrite.value().finish(); });
    return theirs.onSuccess.allows(pattern);
  };
  const Returned result = PatternCallbacks{PatternCallback::to(begin), PatternCallback::to(failed),
                                           PatternCallback::to(applied)}
                              .passTo(call);
  tell(
      [&](ActLog& log) {
        closeFold(log);
        log.resumeAttempt(std::move(outer));
      },
      [&] { rewrite.reset(); });
  return result;
}

Returned onTryFold(const Call& call) {
  ActLog* log = ActLog::current();
  if (log == nullptr || (log->isInAttempt() && !foldIsOpen))
    return call.callOriginal();
  inWatchHook([&] {
    log->beginAttempt(std::string(format::foldPrefix)
                          .append(mlir::nameOfKind(call.host(), mlir::Operation{call[0]}.kind())));
  });
  foldIsOpen = false;
  const Returned folded = call.callOriginal();
  foldIsOpen = true;
  if (!folded.asBool() || smallVectorAt<Address>(call[1]).empty())
    inWatchHook([&] { closeFold(*log); });
  return folded;
}

Returned onTranslate(const Call& call) {
  const Translation translation(call[1]);
  return call.callOriginal();
}

} // namespace

void addOperationHooks(const Host& host, const Image& image, EntryHooks& hooks) {
  if (image.defines(createOperation)) {
    if (const WantedName* missing =
            host.firstMissing({&definerOf, &valueInRange, &destroyOperation[2]}))
      fail("it has no {}", missing->name());
    ActLog::definerOfValue = host[definerOf];
  }
  hooks.add(createOperation, onCreate);
  addEach(hooks, cloneOperation, onClone);
  addEach(hooks, destroyOperation, onDestroy);
  addEach(hooks, replaceWithValues, onReplaceWithValues);
  addEach(hooks, replaceWithOperation, onReplaceWithOperation);
  hooks.add(replaceWithLists, onReplaceWithLists);
  hooks.add(eraseLater, onEraseLater);
  hooks.add(mlir::matchAndRewrite, onTryPatterns);
  if (followsOperations())
    addEach(hooks, translateOperation, onTranslate);
  else
    hooks.add(mlir::foldOperation, onTryFold);
}

} // namespace passtrace::portable::watch
