#pragma once

#include <llvm/IR/Function.h>

#include <string>
#include <vector>

namespace passtrace::gpu {

enum AddressSpace : unsigned {
  FlatSpace = 0,
  GlobalSpace = 1,
  LdsSpace = 3,
  ConstantSpace = 4,
  ScratchSpace = 5,
  BufferPointerSpace = 7
};

/// Some bits of a hardware register, as `s_getreg_b32` reads them.
struct RegisterField {
  unsigned id, offset, width;

  unsigned encoded() const { return id | offset << 6 | (width - 1) << 11; }
};

struct GpuTarget {
  std::string name;
  unsigned major = 0;
  unsigned minor = 0;
  /// The widest of the module's functions.
  unsigned waveSize = 0;

  bool hasShortMarkers() const { return major >= 10; }
  bool hasScalarAtomics() const { return major == 9 || (major == 10 && minor < 3); }
  bool hasClock() const { return major == 12; }
  /// From gfx1250, the clock is no hardware register.
  bool hasClockInstruction() const { return major == 12 && minor >= 5; }
  /// Between a write to M0 and the `s_ttracedata` that reads it.
  unsigned traceWaitCycles() const { return major >= 10 ? 4 : 1; }

  unsigned waveSizeOf(const llvm::Function& function) const;

  RegisterField waveSlot() const;
  RegisterField simd() const;
  RegisterField computeUnit() const;
  RegisterField workgroupSlot() const;
  /// The fields that together tell one SIMD from all others on the device, least significant first.
  std::vector<RegisterField> simdIdentity() const;
  static RegisterField clock(unsigned shift, unsigned bits);
};

inline bool isKernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
}

/// The processor that the module's functions are for. `major` is 0 if they name none we know.
GpuTarget targetOf(const llvm::Module& module);

} // namespace passtrace::gpu
