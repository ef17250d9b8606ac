#pragma once

#include "gpu/instrument/access_tags.h"
#include "gpu/instrument/trial_compile.h"

#include <llvm/CodeGen/MachineFunction.h>

namespace passtrace::gpu {

bool isMemoryInstruction(const llvm::MachineInstr& instruction);

/// Matches the memory instructions of machine functions to the accesses of the IR.
class MachineAccesses : llvm::MachineFunction::Delegate {
public:
  explicit MachineAccesses(const AccessTags& tags) : tags_(tags) {}

  /// Between these two calls, a pass may merge pairs of instructions.
  void begin(llvm::MachineFunction& function);
  void end(llvm::MachineFunction& function);

  /// For each memory instruction of the finished code.
  void name(const llvm::MachineInstr& instruction, llvm::StringRef mnemonic);

  void addTo(Trial& trial) const;

private:
  struct Found {
    EmittedAccess access;
    unsigned opcode = 0;
    std::string mnemonic;
    /// By its memory operands.
    uint64_t bytes = 0;
    uint64_t alignment = UINT64_MAX;
    /// The sum of its immediates, which is lower for the lower of two neighbours.
    int64_t rank = 0;
  };
  class Matcher;

  void MF_HandleInsertion(llvm::MachineInstr& instruction) override;
  void MF_HandleRemoval(llvm::MachineInstr& instruction) override;

  const AccessTags& tags_;
  llvm::DenseMap<const llvm::MachineInstr*, Found> current_;
  const llvm::MachineInstr* merged_ = nullptr;
  std::vector<Found> found_;
  /// Indexes into `found_`, by anchor, offset and opcode.
  std::map<std::tuple<llvm::Instruction*, int32_t, unsigned>, size_t> seen_;
  /// By opcode, for an instruction that has lost its stamp by being shared with another.
  std::map<unsigned, std::string> mnemonics_;
  uint32_t untraced_ = 0;
};

} // namespace passtrace::gpu
