// A folder that rocprofv3 wrote.

#include "gpu/decode/capture.h"
#include "fuzz/harness.h"
#include "fuzz/queries.h"

namespace passtrace::fuzz {

void runOn(std::string_view input, const std::filesystem::path& folder) {
  writeFiles(splitFiles(input), folder / "in");
  const uint64_t choice = format::hashBytes(input);
  gpu::decodeCapture(folder / "in", folder / "out",
                     {.markerLog = choice % 2 == 0 ? folder / "markers" : ""});
  requireWellFormed(folder / "out", choice);
}

} // namespace passtrace::fuzz
