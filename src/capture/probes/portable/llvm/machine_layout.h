#pragma once

#include "capture/probes/portable/llvm/lists.h"

#include <vector>

namespace passtrace::portable {

/// Reads a MachineFunction in memory, with offsets that it finds as IrLayout does.
class MachineLayout {
public:
  /// Changes when its instructions, operands, blocks, frame or properties do. Empty until a
  /// function has shown where those are.
  std::optional<uint64_t> fingerprint(Address function);
  /// Empty until `fingerprint` has found them.
  std::vector<Address> listInstructions(Address function) const;

private:
  bool findOffsets(Address function);
  void findFrame(Address function);
  size_t countOperands(Address function, size_t countOffset) const;

  size_t frame_ = 0;
  size_t frameSize_ = 0;
  size_t blocks_ = 0;
  size_t instructions_ = 0;
  size_t operandCount_ = 0;
};

} // namespace passtrace::portable
