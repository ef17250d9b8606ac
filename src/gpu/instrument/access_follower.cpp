#include "gpu/instrument/access_follower.h"

#include "gpu/instrument/machine_accesses.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/CodeGen/AsmPrinter.h>
#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCStreamer.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

namespace passtrace::gpu {
namespace {

using namespace llvm;

char observerId;

class IrObserver : public FunctionPass {
public:
  explicit IrObserver(std::function<void(Function&)> look)
      : FunctionPass(observerId), look_(std::move(look)) {}

  void getAnalysisUsage(AnalysisUsage& usage) const override { usage.setPreservesAll(); }
  bool runOnFunction(Function& function) override {
    look_(function);
    return false;
  }

private:
  std::function<void(Function&)> look_;
};

class MachineObserver : public MachineFunctionPass {
public:
  explicit MachineObserver(std::function<void(MachineFunction&)> look)
      : MachineFunctionPass(observerId), look_(std::move(look)) {}

  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }
  bool runOnMachineFunction(MachineFunction& function) override {
    look_(function);
    return false;
  }

private:
  std::function<void(MachineFunction&)> look_;
};

/// Keeps the text of what is emitted to it.
class TextStreamer : public MCStreamer {
public:
  TextStreamer(MCContext& context, const TargetMachine& machine, std::string& text)
      : MCStreamer(context), text_(text),
        printer_(machine.getTarget().createMCInstPrinter(
            machine.getTargetTriple(), 0, *machine.getMCAsmInfo(), *machine.getMCInstrInfo(),
            *machine.getMCRegisterInfo())) {}

  void emitInstruction(const MCInst& instruction, const MCSubtargetInfo& subtarget) override {
    printer_->printInst(&instruction, 0, "", subtarget, text_);
  }
  bool emitSymbolAttribute(MCSymbol*, MCSymbolAttr) override { return true; }
  void emitCommonSymbol(MCSymbol*, uint64_t, Align) override {}
  void emitZerofill(MCSection*, MCSymbol*, uint64_t, Align, SMLoc) override {}

private:
  raw_string_ostream text_;
  std::unique_ptr<MCInstPrinter> printer_;
};

/// An opcode has another mnemonic in each generation, which only the printer knows.
void learnMnemonics(AsmPrinter& printer, MachineFunction& function, MachineAccesses& accesses) {
  std::string text;
  auto output = std::exchange(printer.OutStreamer,
                              std::make_unique<TextStreamer>(printer.OutContext, printer.TM, text));
  for (MachineBasicBlock& block : function)
    for (MachineInstr& instruction : block.instrs())
      if (isMemoryInstruction(instruction)) {
        text.clear();
        printer.emitInstruction(&instruction);
        accesses.name(instruction, getToken(text).first);
      }
  printer.OutStreamer = std::move(output);
}

} // namespace

AccessFollower::AccessFollower(AccessTags& tags, TargetMachine& machine)
    : tags_(tags), machine_(machine), accesses_(std::make_unique<MachineAccesses>(tags)) {}

AccessFollower::~AccessFollower() = default;

void AccessFollower::add(Pass* pass) {
  const PassInfo* registered = Pass::lookupPassInfo(pass->getPassID());
  const StringRef name = registered ? registered->getPassArgument() : pass->getPassName();
  const auto begin = [this](MachineFunction& function) { accesses_->begin(function); };
  const auto end = [this](MachineFunction& function) { accesses_->end(function); };
  SmallVector<Pass*, 3> passes{pass};
  if (name == "load-store-vectorizer") {
    passes = {new IrObserver([this](Function& function) { tags_.beforeVectorizer(function); }),
              pass,
              new IrObserver([this](Function& function) { tags_.afterVectorizer(function); })};
  } else if (name == "si-load-store-opt") {
    // The last to merge. Later passes may still copy or share an instruction, which changes
    // nothing for a wave.
    passes = {new MachineObserver(begin), pass, new MachineObserver(end)};
    collects_ = true;
  } else if (name == "finalize-isel" && machine_.getOptLevel() == CodeGenOptLevel::None) {
    passes = {pass, new MachineObserver(begin), new MachineObserver(end)};
    collects_ = true;
  } else if (name == "Free MachineFunction") {
    auto* printer = static_cast<AsmPrinter*>(previous_);
    passes = {new MachineObserver([this, printer](MachineFunction& function) {
                learnMnemonics(*printer, function, *accesses_);
              }),
              pass};
  }
  previous_ = pass;
  for (Pass* next : passes)
    PassManager::add(next);
}

bool AccessFollower::finish(Trial& trial) {
  accesses_->addTo(trial);
  return collects_;
}

} // namespace passtrace::gpu
