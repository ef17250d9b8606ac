#include "capture/probes/llvm/backend/emitted_code.h"

#include "capture/probes/emitted_object.h"
#include "capture/probes/llvm/backend/emission_trace.h"
#include "capture/probes/llvm/backend/spill_access.h"
#include "format/code_records.h"

#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCELFObjectWriter.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Target/TargetMachine.h>

namespace passtrace::llvm_probe {
namespace {

using namespace llvm;

std::unique_ptr<MemoryBuffer> readBack(raw_pwrite_stream& output) {
  if (const auto* buffer = dyn_cast<raw_svector_ostream>(&output))
    return MemoryBuffer::getMemBuffer(buffer->str(), "", false);
  output.flush();
  auto file = MemoryBuffer::getFile(probes::findWrittenFile(output.tell()), false, false);
  return file ? std::move(*file) : nullptr;
}

} // namespace

EmittedCode::EmittedCode(AsmPrinter& printer, ModuleTracker& module)
    : printer_(printer), module_(module) {
  if (!printer.OutStreamer || !streamer_.attach(printer.OutStreamer.get()))
    return;
  emitOwn_ = streamer_.replace(&MCStreamer::emitInstruction, &emitInstruction);
  finishOwn_ = streamer_.replace(&MCStreamer::finishImpl, &finish);
}

EmittedCode::~EmittedCode() {
  streamer_.detach();
}

void EmittedCode::emitInstruction(MCStreamer* streamer, const MCInst& instruction,
                                  const MCSubtargetInfo& subtarget) {
  auto& self = VtableCopy::ownerOf<EmittedCode>(streamer);
  ++self.instructions_;
  self.emitOwn_(streamer, instruction, subtarget);
  if (self.trace != nullptr)
    self.trace->noteInstruction();
}

void EmittedCode::finish(MCStreamer* streamer) {
  auto& self = VtableCopy::ownerOf<EmittedCode>(streamer);
  self.finishOwn_(streamer);
  if (self.trace != nullptr)
    self.trace->noteLayout();
}

bool EmittedCode::writesElf() const {
  return printer_.OutStreamer && printer_.OutStreamer->getAssemblerPtr() != nullptr &&
         printer_.TM.getTargetTriple().isOSBinFormatELF();
}

UnitId EmittedCode::endFunction(format::Stream& stream, const GlobalUnit& function,
                                const MachineFunction& code, bool wantsAssembly) {
  int64_t spills = 0;
  int64_t reloads = 0;
  for (const MachineBasicBlock& block : code)
    for (const MachineInstr& instruction : block.instrs())
      if (const std::optional<SpillAccess> access = spillAccessOf(instruction))
        ++(access->isReload ? reloads : spills);
  stream.write(format::CounterRecord{format::counter::spills, function.id, spills});
  stream.write(format::CounterRecord{format::counter::reloads, function.id, reloads});
  if (emitOwn_ != nullptr)
    stream.write(format::CounterRecord{format::counter::instructions, function.id, instructions_});
  // A private function has no symbol to be found by.
  if (!wantsAssembly || !writesElf() || code.getFunction().hasPrivateLinkage())
    return UnitId::None;
  return assemblyUnits_[&function] =
             probes::createAssemblyUnit(stream, module_.id(), function.name, instructions_);
}

void EmittedCode::recordObject(format::Stream& stream) {
  if (!writesElf())
    return;
  MCObjectWriter& writer = printer_.OutStreamer->getAssemblerPtr()->getWriter();
  const std::unique_ptr<MemoryBuffer> bytes = readBack(static_cast<ELFObjectWriter&>(writer).OS);
  if (!bytes)
    return;
  probes::recordObject(stream, bytes->getBuffer(), module_.id(), [&](StringRef name) {
    const Function* function = module_.module().getFunction(name);
    if (function == nullptr) // A name that starts with byte 1 is written without it.
      function = module_.module().getFunction(("\1" + name).str());
    if (function == nullptr || function->isDeclarationForLinker())
      return probes::EmittedUnits();
    const GlobalUnit& unit = module_.unitOf(*function);
    return probes::EmittedUnits{unit.id, assemblyUnits_.lookup(&unit)};
  });
}

} // namespace passtrace::llvm_probe
