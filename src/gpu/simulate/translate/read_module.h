#pragma once

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace passtrace::gpu {

/// Reads valid AMDGPU IR, of our LLVM or an older one, or as text of a newer one. Throws an Error
/// for anything else. `name` stands for the file in messages, and becomes the module's identifier.
std::unique_ptr<llvm::Module> readModule(const std::string& path, const std::string& name,
                                         llvm::LLVMContext& context);

} // namespace passtrace::gpu
