#include "gpu/instrument/target.h"

#include <llvm/IR/Module.h>
#include <llvm/TargetParser/TargetParser.h>

namespace passtrace::gpu {
namespace {

enum HardwareRegister : unsigned {
  HwId = 4,
  XccId = 20,
  HwId1 = 23,
  HwId2 = 24,
  ShaderCycles = 29
};

} // namespace

unsigned GpuTarget::waveSizeOf(const llvm::Function& function) const {
  const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
  return major < 10 || features.contains("+wavefrontsize64") ? 64 : 32;
}

RegisterField GpuTarget::waveSlot() const {
  return major == 9 ? RegisterField{HwId, 0, 4} : RegisterField{HwId1, 0, 5};
}

RegisterField GpuTarget::simd() const {
  return major == 9 ? RegisterField{HwId, 4, 2} : RegisterField{HwId1, 8, 2};
}

RegisterField GpuTarget::computeUnit() const {
  return major == 9 ? RegisterField{HwId, 8, 4} : RegisterField{HwId1, 10, 4};
}

RegisterField GpuTarget::workgroupSlot() const {
  return major == 9 ? RegisterField{HwId, 16, 4} : RegisterField{HwId2, 16, 5};
}

std::vector<RegisterField> GpuTarget::simdIdentity() const {
  // After the SIMD and the CU come the shader array, the shader engine and, from gfx940, the die.
  if (major >= 10)
    return {simd(), computeUnit(), {HwId1, 16, 1}, {HwId1, 18, major == 10 ? 2U : 3U}};
  if (minor >= 4)
    return {simd(), computeUnit(), {HwId, 12, 1}, {HwId, 13, 2}, {XccId, 0, 4}};
  return {simd(), computeUnit(), {HwId, 12, 1}, {HwId, 13, 3}};
}

RegisterField GpuTarget::clock(unsigned shift, unsigned bits) {
  return {ShaderCycles, shift, bits};
}

GpuTarget targetOf(const llvm::Module& module) {
  GpuTarget target;
  for (const llvm::Function& function : module) {
    const llvm::StringRef processor = function.getFnAttribute("target-cpu").getValueAsString();
    if (function.isDeclaration() || processor.empty())
      continue;
    if (target.name.empty()) {
      const llvm::AMDGPU::IsaVersion version = llvm::AMDGPU::getIsaVersion(processor);
      target = {processor.str(), version.Major, version.Minor};
    }
    target.waveSize = std::max(target.waveSize, target.waveSizeOf(function));
  }
  return target;
}

} // namespace passtrace::gpu
