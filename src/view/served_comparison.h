#pragma once

#include "view/compare_answer.h"
#include "view/open_recording.h"

namespace passtrace::view {

/// One comparison of A with B, for the pages of both.
class ServedComparison {
public:
  /// The page asks for "compare" first, and for the rest once that has come.
  std::string answer(const Request& request, OpenRecording& a, OpenRecording& b, Jobs& jobs);

private:
  /// `answers_` reads their recordings, which a later replay would otherwise close.
  Both<std::shared_ptr<Session>> sessions_;
  std::optional<CompareAnswers> answers_;
  std::atomic<bool> isReady_ = false;
};

} // namespace passtrace::view
