#include "view/overview_answer.h"

#include "analysis/queries/report.h"

namespace passtrace::view {

std::string reportAnswer(const Recording& recording) {
  constexpr size_t rows = 100;
  return Json().value(makeReport(recording, rows)).take();
}

} // namespace passtrace::view
