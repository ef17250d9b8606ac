#pragma once

#include "gpu/decode/wave_decoder.h"
#include "support/json.h"

#include <fstream>

namespace passtrace::gpu {

/// Writes every marker as a line of JSON, wave by wave.
class MarkerLog {
public:
  explicit MarkerLog(std::string path);

  /// The wave must have been decoded with `keepsAddresses`.
  void add(std::string_view dispatch, std::string_view name, const DecodedWave& wave,
           uint64_t timeOffset);
  void close();

private:
  void check();

  std::string path_;
  std::ofstream file_;
  Json json_;
};

} // namespace passtrace::gpu
