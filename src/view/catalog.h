#pragma once

#include "analysis/queries/report.h"

namespace passtrace::view {

struct ProcessRow {
  size_t process = 0;
  std::string tool;
  std::string file;
  std::string directory;
  uint64_t compiledUnixNs = 0;
  /// The file's name, with as many folders as tell it from the others; or else the tool.
  std::string label;
  std::string device;
  /// The first of its problems.
  std::optional<Statement> problem;
  std::optional<std::string> damage;
  /// What `start` and `duration` count. Empty for nanoseconds.
  std::string clock;
  bool isGpu = false;
  /// From the start of the first process, or the number of its first step.
  uint64_t start = 0;
  uint64_t duration = 0;
  uint64_t firstStep = 0;
  uint64_t steps = 0;
};

/// One group.
struct UnitRow {
  std::string key;
  std::string symbol;
  std::string name;
  std::string kind;
  std::string file;
  uint64_t versions = 0;
  /// The self time of the steps that ran on it.
  std::optional<uint64_t> time;
  bool atLeast = false;
};

/// What the recording holds, for the page to list and search.
struct Catalog {
  std::vector<ProcessRow> processes;
  /// Costliest first.
  std::vector<UnitRow> units;
};

Catalog makeCatalog(const Recording& recording);

/// Whether a compile's times only put its steps in order, so that its timeline counts steps.
bool hasOnlyOrder(const Process& process);

/// `leftOut` are the processes whose timelines a saved page lacks.
std::string processesAnswer(const Catalog& catalog, const std::vector<size_t>& leftOut = {});

void writeJson(Json& json, const ProcessRow& row);
void writeJson(Json& json, const UnitRow& row);

} // namespace passtrace::view
