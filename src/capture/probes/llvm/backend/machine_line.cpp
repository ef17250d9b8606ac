#include "capture/probes/llvm/backend/machine_line.h"

#include "capture/probes/llvm/backend/machine_signature.h"

namespace passtrace::llvm_probe {

using namespace llvm;

void HeldValue::add(const HeldValue& other) {
  for (const auto list : {&HeldValue::results, &HeldValue::intermediates})
    for (const LineId line : other.*list)
      if (!is_contained(this->*list, line))
        (this->*list).push_back(line);
}

void MachineLine::lookAt(const MachineInstr& seen) {
  instruction = &seen;
  block = seen.getParent();
  opcode = seen.getOpcode();
  const MCInstrDesc& description = seen.getDesc();
  kind = description.isCall()                ? Kind::Call
         : description.isConditionalBranch() ? Kind::ConditionalJump
         : description.isTerminator()        ? Kind::Jump
         : description.mayStore()            ? Kind::Store
         : description.mayLoad()             ? Kind::Load
                                             : Kind::Other;
  definitions.clear();
  uses.clear();
  Hasher hash;
  hash.add(opcode);
  for (const MachineOperand& operand : seen.operands()) {
    if (!operand.isReg()) {
      // Blocks are renumbered.
      operand.isMBB() ? void(hash.add(operand.getMBB()))
                      : addNonRegister(hash, operand, *seen.getMF());
    } else if (operand.getReg() && !operand.isImplicit()) {
      hash.add(operand.getReg().id(), operand.getSubReg());
      if (operand.isDef())
        definitions.push_back(operand.getReg());
      else
        uses.push_back(operand.getReg());
    }
  }
  content = hash.value();
}

MachineLine& MachineLines::add(UnitId unit) {
  MachineLine& line = lines_[unit].emplace_back();
  line.unit = unit;
  line.tag = MDTuple::getTemporary(context_, {});
  byTag_[line.tag.get()] = &line;
  return line;
}

void MachineLines::release(UnitId unit) {
  for (const MachineLine& line : lines_[unit])
    byTag_.erase(line.tag.get());
  lines_.erase(unit);
}

} // namespace passtrace::llvm_probe
