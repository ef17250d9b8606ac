#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace passtrace::gpu {

constexpr const char* runnerName = "passtrace-gpu-run";

/// The options of `gpu run`. The command hands them to the runner as NAME=VALUE arguments.
struct RunRequest {
  std::string file;
  /// For a kernel from a recording: what to call `file` in messages, and the MLIR that it came
  /// from.
  std::string origin;
  std::string mlirFile;
  std::string kernel;
  std::string target;
  /// These two, and the sizes of LDS and waves, are empty or 0 to take the kernel's own.
  std::string grid;
  std::string block;
  std::vector<std::string> arguments;
  std::vector<std::string> saves;
  uint64_t ldsBytes = 0;
  uint64_t waveSize = 0;
  uint64_t instructionLimit = 100'000'000;
  /// 0 for all cores.
  uint64_t jobs = 0;
  bool skipsInstrumenting = false;
  bool skipsRaceCheck = false;
  std::string recording;
  std::string capture;
  std::string markerLog;

  template <typename Visit> void forEachField(Visit visit) {
    visit("file", file);
    visit("origin", origin);
    visit("mlir", mlirFile);
    visit("kernel", kernel);
    visit("target", target);
    visit("grid", grid);
    visit("block", block);
    visit("arg", arguments);
    visit("save", saves);
    visit("lds-bytes", ldsBytes);
    visit("wave-size", waveSize);
    visit("max-instructions", instructionLimit);
    visit("jobs", jobs);
    visit("no-instrument", skipsInstrumenting);
    visit("no-race-check", skipsRaceCheck);
    visit("output", recording);
    visit("att", capture);
    visit("markers", markerLog);
  }
};

} // namespace passtrace::gpu
