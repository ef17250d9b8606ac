#include "analysis/advice/advice.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/printers.h"
#include "support/terminal.h"
#include "support/text.h"

#include <fmt/core.h>

namespace passtrace::cli {
namespace {

void printAdvice(const Advice& advice, uint64_t buildTime) {
  printLine(fmt::format("{}  {}  {}", paint(Colour::Bold, describeSaving(advice, buildTime)),
                        paint(Colour::Cyan, nameOf(advice.kind)),
                        elideMiddle(printable(advice.name), 100)));
  printLine("  " + printable(advice.text));
  for (const std::string& line : advice.lines)
    printLine("    " + printable(line));
  printLine();
}

class Advise : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("-n,--limit", &limit_, "N",
                   "Rows to print; 0 for all (default: 10, all in JSON)");
    options.json(json_);
  }

  int run() override {
    const BuildAdvice advice = advise(Recording(path_));
    warnOfDamage(advice.caveats);
    if (advice.leftOut != 0)
      printWarning(describeLeftOut(advice));
    if (advice.rows.empty()) {
      printNote(fmt::format("{}; `passtrace report` says where the time goes", noAdvice));
      return Done;
    }
    const uint64_t limit = limit_.value_or(json_ ? 0 : 10);
    const size_t shown =
        limit == 0 ? advice.rows.size() : std::min<size_t>(limit, advice.rows.size());
    for (const Advice& row : std::span(advice.rows).first(shown))
      json_ ? printJsonRow(row) : printAdvice(row, advice.buildTime);
    if (json_)
      return Done;
    if (shown < advice.rows.size())
      printLine(fmt::format("({} more)", formatCount(advice.rows.size() - shown)));
    printLine(describeEstimates(advice));
    return Done;
  }

private:
  std::string path_;
  std::optional<uint64_t> limit_;
  bool json_ = false;
};

const Registration<Advise> registration({"advise",
                                         "List the changes that would make a build quicker",
                                         "passtrace advise"});

} // namespace
} // namespace passtrace::cli
