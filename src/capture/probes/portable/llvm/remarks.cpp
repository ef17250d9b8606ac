// A pass asks its context's diagnostic handler whether to make a remark. During a step we show it a
// copy of that handler, which says yes.

#include "capture/probes/portable/llvm/remarks.h"

#include "capture/probes/portable/llvm/remark_layout.h"
#include "capture/probes/portable/state.h"
#include "capture/probes/remark_categories.h"
#include "format/decision_writer.h"
#include "support/error.h"

#include <algorithm>

namespace passtrace::portable {
namespace {

const Symbol<Address(Address)> getHandler("_ZNK4llvm11LLVMContext17getDiagHandlerPtrEv");
const Symbol<Address(Address)> getRemarkStreamer("_ZN4llvm11LLVMContext21getLLVMRemarkStreamerEv");
const WantedName handlerVtable("_ZTVN4llvm17DiagnosticHandlerE");
const WantedName anyEnabled("_ZNK4llvm17DiagnosticHandler18isAnyRemarkEnabledEv");
const WantedName
    analysisEnabled("_ZNK4llvm17DiagnosticHandler23isAnalysisRemarkEnabledENS_9StringRefE");
const WantedName
    printRemark("_ZNK4llvm30DiagnosticInfoOptimizationBase5printERNS_17DiagnosticPrinterE");
const Symbol<std::string(Address)>
    getMessage("_ZNK4llvm30DiagnosticInfoOptimizationBase6getMsgB5cxx11Ev");
const Symbol<std::string(Address)>
    getAbsolutePath("_ZNK4llvm18DiagnosticLocation15getAbsolutePathB5cxx11Ev");
const Symbol<StringRef(Address)>
    getRelativePath("_ZNK4llvm18DiagnosticLocation15getRelativePathEv");
const WantedName passedVtable("_ZTVN4llvm18OptimizationRemarkE");
const WantedName machinePassedVtable("_ZTVN4llvm25MachineOptimizationRemarkE");
const WantedName missedVtable("_ZTVN4llvm24OptimizationRemarkMissedE");
const WantedName machineMissedVtable("_ZTVN4llvm31MachineOptimizationRemarkMissedE");

constexpr uint8_t remarkSeverity = 2;

/// The questions by name are for analyses, missed and passed, and `isAnyRemarkEnabled` follows.
constexpr size_t questionsByName = 3;

/// What a thread shows its passes in place of the host's handler.
struct HandlerCopy {
  HandlerCopy(const Host& host, format::Stream& stream) : stream(stream), writer(stream) {
    const Address original = vtablePointerOf(host.addressOf(handlerVtable));
    const std::optional<size_t> first = slotOf(original, host.addressOf(analysisEnabled));
    if (!first || slotOf(original, host.addressOf(anyEnabled)) != *first + questionsByName ||
        host.firstMissing({&getMessage, &printRemark, &getRemarkStreamer}) != nullptr)
      fail("this LLVM's diagnostic handler is not as we know it");
    firstQuestion = *first;
    vtable.at(*first + questionsByName) = reinterpret_cast<Address>(&isAnyEnabled);
    vtable[*first] = reinterpret_cast<Address>(&isEnabled<0>);
    vtable[*first + 1] = reinterpret_cast<Address>(&isEnabled<1>);
    vtable[*first + 2] = reinterpret_cast<Address>(&isEnabled<2>);
  }

  template <size_t Question> static bool isEnabled(HandlerCopy* self, StringRef category) {
    return probes::isAskedByName(category) ||
           callVirtual<bool>(self->original, self->firstQuestion + Question, category);
  }
  static bool isAnyEnabled(HandlerCopy* self) {
    self->askedAt = self->stream.time();
    return true;
  }

  /// First, so that the host's `this` is ours.
  std::array<Address, 4> object{};
  std::array<Address, 16> vtable{};
  size_t firstQuestion = 0;
  Address original = 0;
  /// The host's own handling of a diagnostic must get its own answers.
  bool isHandling = false;
  /// When a pass last asked whether to make a remark. The stamp moves on with each step and remark.
  std::optional<uint64_t> askedAt;
  bool checkedRemark = false;
  format::Stream& stream;
  format::DecisionWriter writer;
};

HandlerCopy* findHandlerCopy(const Host& host) {
  LlvmSteps* steps = LlvmSteps::findStarted(host);
  HandlerCopy* copy = nullptr;
  if (steps != nullptr && !steps->idle()) {
    const recorder::OwnAllocations own;
    guarded("LLVM's remarks were not recorded",
            [&] { copy = &threadState<HandlerCopy>(host, steps->workspace().stream); });
  }
  return copy;
}

Returned showHandlerCopy(const Call& call) {
  const Returned original = call.callOriginal();
  HandlerCopy* copy = original.first != 0 ? findHandlerCopy(call.host()) : nullptr;
  if (copy == nullptr || copy->isHandling)
    return original;
  copy->original = original.first;
  copy->object = load<decltype(copy->object)>(original.first);
  copy->object[0] = reinterpret_cast<Address>(copy->vtable.data());
  return {reinterpret_cast<Address>(copy)};
}

DecisionKind kindOf(const Host& host, const Remark& remark) {
  const auto is = [&](const WantedName& vtable) {
    return remark.vtable == vtablePointerOf(host.addressOf(vtable));
  };
  if (is(passedVtable) || is(machinePassedVtable))
    return DecisionKind::Passed;
  // A transformation that was forced and failed is a warning.
  return is(missedVtable) || is(machineMissedVtable) || remark.severity != remarkSeverity
             ? DecisionKind::Missed
             : DecisionKind::Analysis;
}

void writeRemark(const Host& host, HandlerCopy& copy, const Remark& remark) {
  const IrLayout& layout = LlvmSteps::findStarted(host)->workspace().layout;
  const recorder::Hook hook(*recorder::startedThread());
  if (!copy.checkedRemark)
    checkRemark(remark);
  copy.checkedRemark |= remark.argumentCount > 1;
  format::DecisionWriter& writer = copy.writer;
  const auto placeOf = [&](const Location& location) -> format::SourcePlace {
    const auto own = reinterpret_cast<Address>(&location);
    if (location.file == 0 || (!host[getAbsolutePath] && !host[getRelativePath]))
      return {};
    return {host[getAbsolutePath] ? writer.text(host[getAbsolutePath](own))
                                  : writer.text(host[getRelativePath](own)),
            location.line, location.column};
  };
  format::DecisionRecord decision{.kind = kindOf(host, remark),
                                  .step = hook.openStep(),
                                  .category = writer.text(remark.category),
                                  .name = writer.text(remark.name),
                                  .symbol = writer.text(layout.nameOf(remark.function)),
                                  .place = placeOf(remark.location)};
  // The message is the first arguments, end to end.
  const size_t messageSize = host[getMessage](reinterpret_cast<Address>(&remark)).size();
  size_t size = 0;
  for (const RemarkArgument& argument : std::span(remark.arguments, remark.argumentCount))
    ((size += argument.value.size()) <= messageSize ? decision.message : decision.details)
        .push_back(writer.argument(argument.key, argument.value, placeOf(argument.location)));
  if (remark.hotness)
    decision.details.push_back(writer.argument("Hotness", std::to_string(*remark.hotness)));
  hook.stream().write(std::move(decision));
}

} // namespace

void addRemarkHooks(EntryHooks& hooks) {
  hooks.add(getHandler, showHandlerCopy);
}

Returned recordIfRemark(const Call& call) {
  const Host& host = call.host();
  HandlerCopy* copy = findHandlerCopy(host);
  if (copy == nullptr || copy->isHandling)
    return call.callOriginal();
  const auto& remark = *reinterpret_cast<const Remark*>(call[1]);
  constexpr size_t slotsOfEveryDiagnostic = 4;
  const std::span slots(reinterpret_cast<const Address*>(remark.vtable), slotsOfEveryDiagnostic);
  bool hostWants = true;
  copy->isHandling = true;
  if (std::ranges::find(slots, host.addressOf(printRemark)) != slots.end()) {
    const bool madeOnDemand = std::exchange(copy->askedAt, std::nullopt) == copy->stream.time();
    const bool isKnown =
        guarded("LLVM's remarks were not recorded", [&] { writeRemark(host, *copy, remark); });
    // A remark with no category is always enabled, but a pass that asks first would not have made
    // it.
    hostWants = remark.severity != remarkSeverity ||
                (isKnown && *remark.category == 0 && !madeOnDemand) ||
                host[getRemarkStreamer](call[0]) != 0 ||
                callVirtual<bool>(host[getHandler](call[0]), copy->firstQuestion + questionsByName);
  }
  const Returned result = hostWants ? call.callOriginal() : Returned{};
  copy->isHandling = false;
  return result;
}

} // namespace passtrace::portable
