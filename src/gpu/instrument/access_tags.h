#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <deque>

namespace passtrace::gpu {

/// Leads from a copy of a module that is being compiled back to the original. Each access of the
/// copy gets a line number of its own, which passes hand on to whatever they make of it.
class AccessTags {
public:
  AccessTags(llvm::Module& original, llvm::Module& copy);

  /// Null for a location that is not a tag.
  llvm::Instruction* originalAt(const llvm::DebugLoc& place) const;
  /// Null for a block that a pass has made.
  llvm::BasicBlock* originalOf(const llvm::BasicBlock* block) const;

  /// Between these two calls, the load and store vectorizer replaces chains of accesses. Each new
  /// access is then given the tag of the one whose address it has.
  void beforeVectorizer(llvm::Function& function);
  void afterVectorizer(llvm::Function& function);
  /// The access itself, and those that the vectorizer joined to it.
  std::vector<llvm::Instruction*> chainOf(llvm::Instruction* original) const;
  /// It was vectorized in a way that leaves its new address unknown.
  bool isAstray(llvm::Instruction* original) const { return astray_.contains(original); }

private:
  struct Watched final : llvm::CallbackVH {
    Watched(llvm::Instruction& access, std::vector<const Watched*>& erased);
    void deleted() override;

    llvm::DebugLoc place;
    const llvm::Value* pointer;
    std::vector<const Watched*>* erased;
  };

  std::vector<llvm::Instruction*> originals_;
  llvm::DenseMap<const llvm::BasicBlock*, std::pair<llvm::WeakVH, llvm::BasicBlock*>> blocks_;
  std::deque<Watched> watched_;
  std::vector<const Watched*> erased_;
  llvm::DenseMap<llvm::Instruction*, std::vector<llvm::Instruction*>> chains_;
  llvm::DenseSet<llvm::Instruction*> astray_;
};

} // namespace passtrace::gpu
