// Reads each ELF object back as soon as LLVM's assembler has written it.

#include "capture/probes/emitted_object.h"
#include "capture/probes/portable/llvm/steps.h"
#include "format/code_records.h"
#include "support/mapped_file.h"

#include <algorithm>

namespace passtrace::portable {
namespace {

const WantedName
    createObjectWriter("_ZNK4llvm12MCAsmBackend18createObjectWriterERNS_17raw_pwrite_streamE");
const WantedName finishAssembly("_ZN4llvm11MCAssembler6FinishEv");
const WantedName emitInstruction(
    "_ZN4llvm16MCObjectStreamer15emitInstructionERKNS_6MCInstERKNS_15MCSubtargetInfoE");
const WantedName
    handToStreamer("_ZN4llvm10AsmPrinter14EmitToStreamerERNS_10MCStreamerERKNS_6MCInstE");
const WantedName printFunction("_ZN4llvm10AsmPrinter16emitFunctionBodyEv");
const WantedName vectorStreamWrite("_ZN4llvm19raw_svector_ostream10write_implEPKcm");
const WantedName stringStreamVtable("_ZTVN4llvm18raw_string_ostreamE");
const WantedName stringStreamWrite("_ZN4llvm18raw_string_ostream10write_implEPKcm");

/// A raw_svector_ostream holds its vector just after a raw_ostream's fields.
constexpr size_t streamSize = 48;

thread_local Address objectStream;
/// Since the function began: the instructions that were encoded, which is none where the printer
/// writes text, and those that the printer handed on.
thread_local uint32_t encodedCount;
thread_local uint32_t printedCount;

void notePrinted(const recorder::Hook& hook, LlvmSteps& steps) {
  const MemberUnit& unit = *steps.function();
  LlvmSteps::Emitted& emitted = steps.emitted;
  if (emitted.isComplete || emitted.module != steps.module()->id())
    emitted = {steps.module()->id()};
  // A name that starts with byte 1 is written without it.
  LlvmSteps::EmittedFunction& function =
      emitted.functions[unit.name.substr(unit.name.starts_with('\1') ? 1 : 0)];
  function = {.units = {unit.text.id}, .printedCount = printedCount};
  if (encodedCount != 0)
    hook.stream().write(
        format::CounterRecord{format::counter::instructions, unit.text.id, encodedCount});
  if (!unit.kept || !steps.isWatched())
    return;
  if (encodedCount != 0)
    function.units.assembly =
        probes::createAssemblyUnit(hook.stream(), emitted.module, unit.name, encodedCount);
  else
    function.awaitsAssembler = true;
}

void recordEmitted(LlvmSteps& steps, std::string_view object) {
  format::Stream& stream = steps.workspace().stream;
  const LlvmSteps::Emitted& emitted = steps.emitted;
  const auto unitsOf = [&](std::string_view symbol) {
    const auto found = emitted.functions.find(std::string(symbol));
    if (found == emitted.functions.end())
      return probes::EmittedUnits();
    probes::EmittedUnits units = found->second.units;
    if (found->second.awaitsAssembler)
      units.assembly =
          probes::createAssemblyUnit(stream, emitted.module, symbol, found->second.printedCount);
    return units;
  };
  if (probes::recordObject(stream, object, emitted.module, unitsOf))
    steps.emitted = {};
}

void readBack(LlvmSteps& steps, const Host& host, Address stream) {
  const std::optional<size_t> write = slotOf(vtablePointerOf(host.addressOf(stringStreamVtable)),
                                             host.addressOf(stringStreamWrite));
  if (!write)
    return;
  // current_pos follows write_impl. The header is written last, which flushes the stream.
  const auto size = callVirtual<uint64_t>(stream, *write + 1);
  if (load(load(stream) + *write * sizeof(Address)) == host.addressOf(vectorStreamWrite)) {
    const Address vector = peek(stream + streamSize);
    if (peek(vector + sizeof(Address)) == size && isReadable(peek(vector)))
      recordEmitted(steps, {load<const char*>(vector), size});
  } else if (const std::string file = probes::findWrittenFile(size); !file.empty()) {
    recordEmitted(steps, MappedFile(file).bytes());
  }
}

Returned noteObjectStream(const Call& call) {
  objectStream = call[2];
  return call.callOriginal();
}

/// Triton prints text, and assembles that after the last pass. Returns whether a step has begun.
bool beginAssemblerStep(LlvmSteps& steps, Address assembler) {
  const auto awaits = [](const auto& entry) { return entry.second.awaitsAssembler; };
  if (!steps.idle() || std::ranges::none_of(steps.emitted.functions, awaits))
    return false;
  const recorder::Hook hook(*recorder::startedThread());
  return guarded(llvmSubject, [&] {
    LlvmPass& pass = steps.passes[assembler];
    if (pass.id == PassId::None)
      pass = steps.definePass({.name = "Assembler Layout and Emit", .level = Level::Llvm});
    hook.beginStep({.pass = pass.id,
                    .unit = steps.emitted.module,
                    .flags = format::StepBeginRecord::IrWatched});
  });
}

Returned aroundAssembly(const Call& call) {
  LlvmSteps* steps = objectStream != 0 ? LlvmSteps::findStarted(call.host()) : nullptr;
  const bool isStep = steps != nullptr && beginAssemblerStep(*steps, call.site->symbol->address);
  const Returned result = call.callOriginal();
  const Address stream = std::exchange(objectStream, 0);
  if (recorder::Thread* thread = recorder::startedThread(); thread != nullptr && steps != nullptr) {
    const recorder::Hook hook(*thread);
    guarded("a code size was not recorded", [&] { readBack(*steps, call.host(), stream); });
    if (isStep)
      guarded(llvmSubject, [&] { hook.endStep(StepStatus::Ok); });
  }
  return result;
}

Returned countPrinted(const Call& call) {
  ++printedCount;
  return call.callOriginal();
}

Returned countEncoded(const Call& call) {
  ++encodedCount;
  return call.callOriginal();
}

Returned afterFunction(const Call& call) {
  encodedCount = printedCount = 0;
  const Returned result = call.callOriginal();
  if (LlvmSteps* steps = LlvmSteps::findStarted(call.host());
      steps != nullptr && steps->function() != nullptr) {
    const recorder::Hook hook(*recorder::startedThread());
    guarded(llvmSubject, [&] { notePrinted(hook, *steps); });
  }
  return result;
}

} // namespace

void addCodeSizeHooks(EntryHooks& hooks) {
  hooks.add(createObjectWriter, noteObjectStream);
  hooks.add(finishAssembly, aroundAssembly);
  hooks.add(emitInstruction, countEncoded);
  hooks.add(handToStreamer, countPrinted);
  hooks.add(printFunction, afterFunction);
}

} // namespace passtrace::portable
