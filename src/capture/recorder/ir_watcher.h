#pragma once

// How a probe tells which of the compiler's objects each stored line stands for. Only origins and
// MLIR's lineage need that, so in a plain recording nobody listens.

#include "capture/recorder/export.h"
#include "format/stream.h"

namespace passtrace::recorder {

/// An `llvm::Instruction`, an `llvm::MachineInstr` or an `mlir::Operation`.
struct LineObject {
  const void* object = nullptr;
  /// Its place in the version.
  uint32_t line = 0;
  /// It only bridges two types while MLIR's conversions are under way.
  bool isConversionCast = false;
};

constexpr std::string_view conversionCastName = "builtin.unrealized_conversion_cast";

struct ShownLines {
  UnitId unit{};
  uint32_t version = 0;
  Level level{};
  std::span<const LineObject> objects;
};

class IrWatcher : public format::Observer {
public:
  void see(const format::PassRecord& /*pass*/) override {}
  void see(const format::UnitRecord& /*unit*/) override {}
  void see(const format::ChangeRecord& /*change*/) override {}
  void see(const format::StepBeginRecord& /*step*/) override {}
  void see(const format::StepEndRecord& /*step*/) override {}
  void see(const format::PhaseBeginRecord& /*phase*/) override {}
  void see(const format::PhaseEndRecord& /*phase*/) override {}

  virtual bool wantsLines(UnitId unit, Level level) = 0;
  /// Call it after each look at a unit that is wanted, even if its text is as it was.
  virtual void seeLines(format::Stream& stream, const ShownLines& lines) = 0;
};

/// Set before the first record is written, or never.
PASSTRACE_EXPORT extern IrWatcher* irWatcher;

inline bool areLinesWanted(UnitId unit, Level level) {
  return irWatcher != nullptr && irWatcher->wantsLines(unit, level);
}

} // namespace passtrace::recorder
