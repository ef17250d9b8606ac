#pragma once

#include "model/recording.h"

#include <map>

namespace passtrace::exporters {

/// Names a recording's files as `top --by file` does, with as many folders as tell them apart.
class FileLabels {
public:
  explicit FileLabels(const Recording& recording);

  /// For a file as the process wrote it.
  std::string_view of(const Process& process, std::string_view written) const;

private:
  /// By path.
  std::map<std::string, std::string> labels_;
};

} // namespace passtrace::exporters
