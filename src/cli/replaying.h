#pragma once

// What the commands that may replay a compile share.

#include "cli/command.h"
#include "replay/engine/consent.h"

namespace passtrace::cli {

/// The compiles whose IR a query needs. With nothing set, all of them.
struct IrNeed {
  std::optional<uint64_t> step;
  std::optional<std::string> unit;
  /// A part of the file's name.
  std::optional<std::string> file;
  /// With the links through the code generator, for which even a compile that has its IR is
  /// replayed. One that cannot be is left as it is, and a note says why.
  bool lineage = false;
};

class Replaying {
public:
  /// Adds `--yes`.
  void declare(Options& options);

  bool agreed() const { return agreed_; }
  /// Shows the command, and asks on the terminal unless `--yes` was given.
  AskToRun asker() const;

  /// Opens a recording, once the compiles that are needed and await a replay have had it. If one of
  /// several is refused, that is a warning and it stays without IR.
  Recording open(const std::string& path, const IrNeed& need = {}) const;

  /// Replays these processes, several at a time, and returns how many were refused.
  size_t fillIn(const Recording& recording, std::span<const size_t> processes) const;

private:
  bool mayReplayForLineage(const Recording& recording, const Process& process) const;

  bool agreed_ = false;
};

/// The processes that are needed and await a replay.
std::vector<size_t> awaitingReplay(const Recording& recording, const IrNeed& need = {});

} // namespace passtrace::cli
