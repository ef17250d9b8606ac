#pragma once

#include "gpu/simulate/machine/program.h"

#include <map>

namespace passtrace::gpu {

struct Printed {
  std::string output;
  std::string errors;
};

/// The host's side of printf, for one workgroup. HIP sends a message piece by piece, by calls to
/// the device library or, where that is linked in, through the hostcall buffer. OpenCL, and HIP
/// with -mprintf-kind=buffered, write it to memory from `__printf_alloc`.
class Printer {
public:
  /// Returns the message's id.
  uint64_t begin(bool isError);
  /// Pads the bytes to a multiple of 8. Does nothing for an unknown id.
  void append(uint64_t id, std::string_view bytes, bool isLast);
  void serveHostcalls(const Wave& wave, const Op* op);

  /// Returns the address of an entry, which is read once the workgroup has ended.
  uint64_t allocate(const Wave& wave, const Op* op, uint32_t bytes);

  /// All since the last call.
  Printed take(const Program& program);

private:
  void serveSlot(uint8_t* slot);
  void printHipMessage(bool isError, std::string_view format, std::string_view arguments);
  void printEntry(const Program& program, std::string_view entry);

  std::map<uint64_t, std::string> messages_;
  uint64_t lastId_ = 0;
  std::string buffer_;
  /// The offset and size of each entry in `buffer_`.
  std::vector<std::pair<size_t, size_t>> entries_;
  Printed printed_;
};

} // namespace passtrace::gpu
