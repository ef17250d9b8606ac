#include "capture/probes/llvm/backend/emission_trace.h"

#include "capture/recorder/heap.h"

#include <llvm/CodeGen/AsmPrinterHandler.h>
#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/MC/MCAssembler.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCStreamer.h>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

struct HandlersAccess : AsmPrinter {
  static auto& of(AsmPrinter& printer) { return printer.*&HandlersAccess::Handlers; }
};

} // namespace

class EmissionTrace::Handler : public AsmPrinterHandler {
public:
  explicit Handler(EmissionTrace& trace) : trace_(trace) {}

  void beginInstruction(const MachineInstr* instruction) override {
    trace_.beginInstruction(*instruction);
  }
  void endInstruction() override { trace_.endInstruction(); }
  void beginFunction(const MachineFunction* /*function*/) override {}
  void endFunction(const MachineFunction* /*function*/) override {}
  void endModule() override {}

private:
  EmissionTrace& trace_;
};

void EmissionTrace::beginFunction(LineOf lineOf) {
  lineOf_ = std::move(lineOf);
  functions_.emplace_back();
  HandlersAccess::of(printer_).push_back(std::make_unique<Handler>(*this));
}

void EmissionTrace::endFunction(UnitId assembly, UnitId machineCode) {
  HandlersAccess::of(printer_).pop_back();
  functions_.back().record = {assembly, machineCode};
  functions_.back().symbol = printer_.CurrentFnSym;
  if (assembly == UnitId::None)
    functions_.pop_back();
}

EmissionTrace::Position EmissionTrace::here() const {
  return {printer_.OutStreamer->getCurrentFragment(), printer_.OutStreamer->getCurFragSize()};
}

void EmissionTrace::beginInstruction(const MachineInstr& instruction) {
  const recorder::OwnAllocations own;
  instruction_ = &instruction;
  bounds_.assign(1, here());
}

void EmissionTrace::noteInstruction() {
  const recorder::OwnAllocations own;
  if (instruction_ != nullptr)
    bounds_.push_back(here());
}

void EmissionTrace::endInstruction() {
  const recorder::OwnAllocations own;
  const MachineInstr* instruction = std::exchange(instruction_, nullptr);
  if (instruction == nullptr || here() == bounds_[0])
    return;
  std::vector<Span>& spans = functions_.back().spans;
  // The printer announces a bundle as a whole.
  SmallVector<const MachineInstr*, 8> members;
  for (auto member = instruction->getIterator();; ++member) {
    if (!member->isBundle() && !member->isMetaInstruction())
      members.push_back(&*member);
    if (!member->isBundledWithSucc())
      break;
  }
  if (members.size() < 2 || members.size() + 1 != bounds_.size()) {
    spans.push_back(
        {lineOf_(members.size() == 1 ? *members[0] : *instruction), bounds_[0], here()});
    return;
  }
  for (size_t i = 0; i < members.size(); ++i)
    spans.push_back({lineOf_(*members[i]), bounds_[i], bounds_[i + 1]});
}

void EmissionTrace::noteLayout() {
  const recorder::OwnAllocations own;
  const MCAssembler& assembler = *printer_.OutStreamer->getAssemblerPtr();
  if (assembler.getContext().hadError())
    return functions_.clear();
  const auto offsetOf = [&](Position position) {
    return assembler.getFragmentOffset(*position.fragment) + position.offset;
  };
  for (auto& [record, symbol, spans] : functions_) {
    uint64_t end = 0;
    if (symbol == nullptr || !symbol->isInSection() || !assembler.getSymbolOffset(*symbol, end))
      continue;
    for (const Span& span : std::exchange(spans, {})) {
      // Cold blocks may lie in another section.
      if (span.start.fragment->getParent() != &symbol->getSection() ||
          span.end.fragment->getParent() != &symbol->getSection() || offsetOf(span.start) < end ||
          offsetOf(span.end) <= offsetOf(span.start))
        continue;
      record.lines.push_back(span.line);
      record.gaps.push_back(offsetOf(span.start) - end);
      end = offsetOf(span.end);
      record.sizes.push_back(end - offsetOf(span.start));
    }
  }
}

void EmissionTrace::write(format::Stream& stream) {
  for (Function& function : std::exchange(functions_, {}))
    if (!function.record.lines.empty())
      stream.write(std::move(function.record));
}

} // namespace passtrace::llvm_probe
