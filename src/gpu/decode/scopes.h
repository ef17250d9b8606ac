#pragma once

#include "gpu/decode/wave_decoder.h"

namespace passtrace::gpu {

/// What a wave's scope markers do, once those that lack a partner are dealt with.
struct ScopeMove {
  /// Scopes that end here, after the one that an exit ends, without having had an exit.
  uint16_t abandoned = 0;
  bool exits = false;
  bool enters = false;
  /// For an entry: whether its exit is there.
  bool isClosed = false;
};

/// One move for each event.
/// Where markers are missing, entering a scope that is open means that its exit was lost. In a wave
/// whose markers pair up, it means recursion.
std::vector<ScopeMove> pairScopes(const std::vector<Event>& events);

} // namespace passtrace::gpu
