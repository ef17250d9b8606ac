#pragma once

#include "capture/probes/portable/host/memory.h"

#include <array>
#include <unwind.h>

namespace passtrace::portable::watch {

struct CallStack {
  /// From the innermost. Each lies inside the instruction that made the call or the write.
  std::array<Address, 48> frames;
  size_t size;

  /// It allocates nothing, so a signal handler may call it.
  void take() {
    size = 0;
    _Unwind_Backtrace(
        [](_Unwind_Context* frame, void* data) {
          auto& self = *static_cast<CallStack*>(data);
          self.frames[self.size++] = _Unwind_GetIP(frame) - 1;
          return self.size < self.frames.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
        },
        this);
  }
};

} // namespace passtrace::portable::watch
