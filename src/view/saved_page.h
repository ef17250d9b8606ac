#pragma once

#include "support/secrets.h"
#include "view/check_answers.h"
#include "view/jobs.h"
#include "view/session.h"

namespace passtrace::view {

struct SaveOptions {
  /// As users name them. None means all.
  std::vector<std::string> units;
  bool withSource = true;
  Secrets secrets = Secrets::Mask;
  std::optional<RulesFile> rules;
  JobContext job;
};

struct SavedPage {
  std::string html;
  size_t units = 0;
  /// The source files whose text it holds.
  std::vector<std::string> sources;
};

/// The viewer, followed by every answer that it may ask for. Throws an Error for an unknown unit,
/// and if there is too much IR for one page.
SavedPage savePage(Session& session, const Recording* other, const SaveOptions& options);

} // namespace passtrace::view
