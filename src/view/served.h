#pragma once

#include "view/check_answers.h"
#include "view/open_recording.h"
#include "view/served_comparison.h"
#include "view/server.h"

namespace passtrace::view {

/// All that one server answers for. What may take long or run a compiler is a job; the rest goes to
/// the Session of the recording that it is about.
class Served {
public:
  /// Unless `agreed`, it runs nothing that someone else's recording names.
  Served(const std::string& path, const std::optional<std::string>& otherPath, bool agreed,
         std::optional<RulesFile> rules);

  Response answer(const Request& request);

private:
  std::string answerAbout(OpenRecording& recording, const Request& request);

  OpenRecording first_;
  std::optional<OpenRecording> other_;
  const std::optional<RulesFile> rules_;
  ServedComparison comparison_;
  Jobs jobs_;
};

} // namespace passtrace::view
