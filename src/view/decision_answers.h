#pragma once

#include "analysis/decisions/query.h"
#include "view/lazy.h"
#include "view/request.h"
#include "view/unit_groups.h"

namespace passtrace::view {

class Session;
struct OpenProcess;

/// Each lets the page read the source files that its rows name.
class DecisionAnswers {
public:
  explicit DecisionAnswers(Session& session) : session_(session) {}

  std::string search(const Request& request);
  std::string list(size_t limit, const std::function<bool(const DecisionRow&)>& matches);
  std::string ofGroup(OpenProcess& open, const UnitGroup& group);

private:
  const DecisionReport& all();
  void allowSourceOf(const DecisionRow& row);

  Session& session_;
  Lazy<DecisionReport> all_;
  Lazy<Achievements> atLinkTime_;
  /// For each row of `all_`, what a search looks in.
  Lazy<std::vector<std::string>> searched_;
};

} // namespace passtrace::view
