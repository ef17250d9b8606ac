#pragma once

#include "cli/command.h"
#include "cli/output.h"
#include "support/error.h"

namespace passtrace::cli {

/// `--json` and `--markdown`, for the commands whose result may go in a pull request.
class OutputFormat {
public:
  void declare(Options& options) {
    options.json(json_);
    options.flag("--markdown", markdown_, "Print Markdown, for a pull request");
  }

  /// Call it before anything is printed.
  void start() const {
    if (json_ && markdown_)
      fail("give either --json or --markdown");
    if (markdown_)
      startMarkdown();
  }

  bool isJson() const { return json_; }

private:
  bool json_ = false;
  bool markdown_ = false;
};

} // namespace passtrace::cli
