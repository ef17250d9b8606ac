#pragma once

#include "gpu/instrument/access_tags.h"
#include "gpu/instrument/trial_compile.h"

#include <llvm/IR/LegacyPassManager.h>

namespace passtrace::gpu {

class MachineAccesses;

/// A pass manager for the back end, which finds out what becomes of each tagged access. It puts
/// passes of its own, which change no code, around those that merge accesses.
class AccessFollower : public llvm::legacy::PassManager {
public:
  AccessFollower(AccessTags& tags, llvm::TargetMachine& machine);
  ~AccessFollower() override;

  void add(llvm::Pass* pass) override;

  /// Adds the accesses to the trial. False if the pipeline was not as we know it.
  bool finish(Trial& trial);

private:
  AccessTags& tags_;
  llvm::TargetMachine& machine_;
  std::unique_ptr<MachineAccesses> accesses_;
  llvm::Pass* previous_ = nullptr;
  bool collects_ = false;
};

} // namespace passtrace::gpu
