#pragma once

#include "format/code_records.h"
#include "format/stream.h"

#include <llvm/CodeGen/AsmPrinter.h>

namespace passtrace::llvm_probe {

/// Which bytes each machine instruction becomes. It adds nothing to the output, not even a label.
class EmissionTrace {
public:
  using LineOf = std::function<LineId(const llvm::MachineInstr&)>;

  explicit EmissionTrace(llvm::AsmPrinter& printer) : printer_(printer) {}

  /// These go around the printer's run on a function.
  void beginFunction(LineOf lineOf);
  void endFunction(UnitId assembly, UnitId machineCode);

  /// The streamer has emitted an instruction.
  void noteInstruction();
  /// The assembler has given each fragment its offset, and is about to free them.
  void noteLayout();

  void write(format::Stream& stream);

private:
  class Handler;
  struct Position {
    const llvm::MCFragment* fragment = nullptr;
    size_t offset = 0;
    bool operator==(const Position&) const = default;
  };
  struct Span {
    LineId line{};
    Position start;
    Position end;
  };
  struct Function {
    format::EmissionRecord record;
    const llvm::MCSymbol* symbol = nullptr;
    std::vector<Span> spans;
  };

  Position here() const;
  void beginInstruction(const llvm::MachineInstr& instruction);
  void endInstruction();

  llvm::AsmPrinter& printer_;
  LineOf lineOf_;
  std::vector<Function> functions_;
  const llvm::MachineInstr* instruction_ = nullptr;
  /// Where that began, and where each instruction that it has become ends.
  std::vector<Position> bounds_;
};

} // namespace passtrace::llvm_probe
