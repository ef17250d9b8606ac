#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Module.h>

#include <map>

namespace passtrace::gpu {

/// Our LLVM reads a newer one's IR only with losses. So the text goes back to its compiler as it
/// came, and only what was added to the module is written into it.
class Graft {
public:
  explicit Graft(std::string_view text);

  /// The text to read the module from. Each instruction in it has the number of its line.
  std::string numberedText() const;
  /// Call it before adding to the module.
  void noteOriginal(const llvm::Module& module);
  /// The original text, with the new instructions, blocks and variables.
  std::string apply(llvm::Module& module);

private:
  void addFunction(llvm::Function& function, llvm::ModuleSlotTracker& slots);

  std::vector<std::string> lines_;
  llvm::DenseSet<const llvm::Value*> original_;
  /// By the line that it goes before.
  std::map<size_t, std::string> additions_;
};

} // namespace passtrace::gpu
