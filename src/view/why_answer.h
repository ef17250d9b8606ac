#pragma once

#include "analysis/lineage/chain.h"
#include "view/jobs.h"
#include "view/session.h"

namespace passtrace::view {

/// An instruction, as the page's addresses name it: `VERSION.INDEX` in the pipeline of `unit`.
struct LineAddress {
  std::string unit;
  std::string line;
};

struct WhyOptions {
  /// To go before the answer's own.
  std::vector<std::string> notes;
  bool withSource = true;
  /// If set, a chain stops where it comes to a symbol that this does not take.
  std::function<bool(const std::string&)> mayShow;
};

/// The rows of `passtrace why`, each with the address of its instruction.
std::string whyAnswer(Session& session, const LineAddress& address, const WhyOptions& options);

/// The compiler's code behind those rows, and behind each event of the instruction's own life.
std::string originsAnswer(Session& session, const LineAddress& address, const JobContext& job);

/// The instructions that the group ended with.
std::vector<LineAddress> lastInstructionsOf(Session& session, const Process& process,
                                            const UnitGroup& group);

} // namespace passtrace::view
