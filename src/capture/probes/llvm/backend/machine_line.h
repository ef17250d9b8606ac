#pragma once

// Machine instructions are recycled with no notice. To follow one, we hang a node of our own on it
// as its `pcsections`, which no pass reads and which LLVM hands on to the instructions that it
// makes in another's place. Printers never see these tags.

#include "format/lineage_records.h"

#include <llvm/CodeGen/MachineFunction.h>
#include <llvm/IR/Metadata.h>

#include <deque>
#include <map>

namespace passtrace::llvm_probe {

/// What lineage has to know of a pass.
enum class MachinePassKind : uint8_t {
  Other,
  SelectionDag,
  IrTranslator,
  Allocator,
  /// It makes prologues and epilogues, which not every target marks as such.
  FrameBuilder,
  Printer,
};

/// What a register or a spill slot holds, as lines of LLVM IR.
struct HeldValue {
  llvm::SmallVector<LineId, 1> results;
  /// It is only on the way to their results, as an address or a constant is.
  llvm::SmallVector<LineId, 1> intermediates;

  bool empty() const { return results.empty() && intermediates.empty(); }
  void add(const HeldValue& other);
};

/// A machine instruction as the last look saw it. It outlives the instruction.
struct MachineLine {
  enum class Kind : uint8_t { Other, Load, Store, Call, Jump, ConditionalJump };

  UnitId unit{};
  /// None for a tag that stands for the LLVM instructions in `sources`, during selection.
  LineId id{};
  llvm::TempMDTuple tag;

  /// Null once it is gone.
  const llvm::MachineInstr* instruction = nullptr;
  const llvm::MachineBasicBlock* block = nullptr;
  uint32_t place = 0;
  uint32_t opcode = 0;
  Kind kind{};
  /// Of its opcode and operands.
  uint64_t content = 0;
  llvm::SmallVector<llvm::Register, 2> definitions;
  llvm::SmallVector<llvm::Register, 4> uses;

  /// The lines of LLVM IR that it leads back to. Several are candidates.
  llvm::SmallVector<LineId, 1> sources;
  Evidence evidence{};
  /// Its source is an argument, which no instruction of the IR moves into a register.
  bool takesArgument = false;
  HeldValue defined;
  HeldValue inSlot;

  void lookAt(const llvm::MachineInstr& seen);
};

/// The lines of all functions in a run of the code generator, by their tags.
class MachineLines {
public:
  explicit MachineLines(llvm::LLVMContext& context) : context_(context) {}

  MachineLine& add(UnitId unit);
  MachineLine* find(const llvm::MDNode* tag) const {
    return tag != nullptr ? byTag_.lookup(tag) : nullptr;
  }
  MachineLine* of(const llvm::MachineInstr& instruction) const {
    return find(instruction.getPCSections());
  }
  /// No instruction may have their tags any more.
  void release(UnitId unit);

private:
  llvm::LLVMContext& context_;
  std::map<UnitId, std::deque<MachineLine>> lines_;
  llvm::DenseMap<const llvm::MDNode*, MachineLine*> byTag_;
};

/// Null takes the tag off.
inline void setTag(const llvm::MachineInstr& instruction, const MachineLine* line) {
  auto& tagged = const_cast<llvm::MachineInstr&>(instruction);
  tagged.setPCSections(*tagged.getMF(), line != nullptr ? line->tag.get() : nullptr);
}

/// An instruction that a pass has made, and what is known of where it came from.
struct NewInstruction {
  struct Link {
    Relation relation{};
    /// Null for `MadeFromNothing`.
    const MachineLine* from = nullptr;
    Evidence evidence{};
  };

  MachineLine* line = nullptr;
  /// The nearest lines in its block that were there before the pass, or null.
  const MachineLine* before = nullptr;
  const MachineLine* after = nullptr;
  llvm::SmallVector<Link, 1> links;
};

} // namespace passtrace::llvm_probe
