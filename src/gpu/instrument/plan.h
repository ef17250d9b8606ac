#pragma once

#include "gpu/instrument/emitted_code.h"
#include "gpu/instrument/selection.h"
#include "gpu/markers/encoding.h"
#include "gpu/markers/settings.h"
#include "gpu/markers/table.h"

#include <llvm/Support/Error.h>

#include <map>

namespace passtrace::gpu {

/// Entries get their ids last, when all are known; until then sites refer to them by position.
using EntryIndex = size_t;

/// Something to add beside one instruction.
struct Site {
  enum Kind {
    /// The entry's marker, or a plain exit, followed by `value` if there is one.
    Mark,
    /// `value`, as the user computes it.
    RawWord,
    Addresses,
    Lock,
    Unlock
  };
  Kind kind = Mark;
  llvm::Instruction* instruction = nullptr;
  bool comesAfter = false;

  std::optional<EntryIndex> entry;
  bool enters = false;
  bool exitsPrevious = false;
  llvm::Value* value = nullptr;

  std::optional<MemoryAccess> access;
  std::optional<EntryIndex> compactEntry;
};

struct FunctionPlan {
  llvm::Function* function = nullptr;
  /// In the order of their instructions.
  std::vector<Site> sites;
};

/// Everything that will be added to a module, found before any of it is.
struct Plan {
  std::vector<FunctionPlan> functions;
  /// Only numeric markers have an id from the start.
  std::vector<MarkerEntry> entries;
  std::map<std::string, size_t> siteCounts;
};

llvm::Expected<Plan> planMarkers(const FunctionSet& functions, const Settings& settings,
                                 unsigned waveSize, const EmittedCode& code);

} // namespace passtrace::gpu
