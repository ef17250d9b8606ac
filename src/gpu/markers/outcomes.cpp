#include "gpu/markers/outcomes.h"

#include "support/text.h"

#include <cstdlib>
#include <fstream>

namespace passtrace::gpu {

void noteOutcome(const std::string& line) {
  // A compiler may outlive the command, and must then leave no file behind.
  if (const char* path = std::getenv(outcome::variable); path != nullptr && std::ifstream(path))
    std::ofstream(path, std::ios::app) << printable(line) + '\n';
}

} // namespace passtrace::gpu
