#include "support/system.h"

#include "support/text.h"

#include <array>
#include <chrono>
#include <climits>
#include <fcntl.h>
#include <unistd.h>

namespace passtrace {

std::string hostName() {
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

std::string userId() {
  return std::to_string(getuid());
}

std::optional<uint64_t> processStartTicks(uint32_t pid) {
  const int file = open(("/proc/" + std::to_string(pid) + "/stat").c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0)
    return std::nullopt;
  std::array<char, 1024> line{};
  const ssize_t size = read(file, line.data(), line.size());
  close(file);
  // The fields are counted from after the name, which may hold spaces.
  const std::string_view status(line.data(), std::max<ssize_t>(size, 0));
  const auto fields = split(trim(status.substr(status.rfind(')') + 1)), ' ');
  constexpr size_t startField = 19;
  if (fields.size() <= startField || fields[0] == "Z")
    return std::nullopt;
  return parseUnsigned(fields[startField]);
}

uint64_t unixTimeNs() {
  using namespace std::chrono;
  return duration_cast<nanoseconds>(system_clock::now().time_since_epoch()).count();
}

} // namespace passtrace
