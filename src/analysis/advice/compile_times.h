#pragma once

// The measurements of one compile that several kinds of advice need.

#include "model/process.h"

#include <unordered_map>

namespace passtrace {

/// By step, as far as the frontend's last.
struct FrontendTimes {
  explicit FrontendTimes(const Process& process);

  /// With nested steps, and without waits or the recorder's work.
  std::vector<uint64_t> total;
  /// The time from the last instantiation to the end of the frontend, in which it makes IR.
  uint64_t makingIr = 0;
};

struct FunctionTime {
  UnitId unit{};
  uint64_t time = 0;
  /// How many passes ran on its LLVM IR and were not skipped.
  uint32_t irPasses = 0;
};

/// What LLVM's passes took on each function and its machine function, by symbol.
using FunctionTimes = std::unordered_map<std::string_view, FunctionTime>;
FunctionTimes functionTimesOf(const Process& process);

} // namespace passtrace
