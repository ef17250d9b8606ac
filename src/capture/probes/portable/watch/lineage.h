#pragma once

// Follows MLIR's operations by their addresses, and at each look writes where the lines came from.
// Source locations play no part in it.

#include "capture/probes/portable/host/memory.h"
#include "capture/recorder/ir_watcher.h"

#include <memory>

namespace passtrace::portable::watch {

recorder::IrWatcher& lineageWatcher();
/// Whether that is the watcher in use. The rest is only for when it is.
bool followsOperations();

void noteCreated(Address op);
void noteCopied(Address original, Address copy);
/// With no heirs, it is to be erased or its uses go to block arguments.
void noteReplaced(Address op, std::span<const Address> heirs);
void noteDestroyed(Address op);

struct OperationLife;

/// Spans the trying of patterns on one operation, on this thread.
class Rewrite {
public:
  explicit Rewrite(Address root);
  Rewrite(const Rewrite&) = delete;
  Rewrite& operator=(const Rewrite&) = delete;
  ~Rewrite();

  /// Each pattern begins, and then may finish. If it fails, or is undone, it is abandoned.
  void begin();
  void finish();
  void abandon();

  using Lives = std::vector<std::shared_ptr<OperationLife>>;
  /// What the pattern has made, and what it has replaced or erased.
  Lives made;
  Lives gone;
  const std::shared_ptr<OperationLife> root;

private:
  Rewrite* outer_;
};

/// Spans the translation of one operation to LLVM IR, on this thread.
class Translation {
public:
  explicit Translation(Address op);
  Translation(const Translation&) = delete;
  Translation& operator=(const Translation&) = delete;
  ~Translation();

private:
  Address outer_;
};

/// Whether an instruction is being translated, or has been and is yet to be seen.
bool followsInstructions();
/// An `llvm::Instruction` begins or ends its life.
void resetInstruction(Address instruction, bool isNew);

} // namespace passtrace::portable::watch
