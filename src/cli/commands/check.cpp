#include "cli/command.h"
#include "cli/output_format.h"
#include "cli/printers.h"
#include "cli/replaying.h"
#include "replay/check/debug_info.h"
#include "replay/check/mlir_locations.h"
#include "replay/check/valid_ir.h"
#include "replay/engine/replayer.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::cli {
namespace {

/// How one check went, over all processes.
struct Tally {
  size_t checked = 0;
  size_t unchecked = 0;
  size_t findings = 0;
};

bool runsLlvmOrMlir(const Process& process) {
  return std::ranges::any_of(process.passes, [](const Pass& pass) {
    return pass.level == Level::Llvm || pass.level == Level::Mir || pass.level == Level::Mlir;
  });
}

class Check : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.flag("--valid-ir", validIr_, "Find the first step that left invalid IR or MIR");
    options.flag("--debug-info", debugInfo_,
                 "List the source locations and variables that passes dropped");
    replaying_.declare(options);
    format_.declare(options);
  }

  int run() override {
    format_.start();
    if (!validIr_ && !debugInfo_)
      validIr_ = debugInfo_ = true;
    const Recording recording = debugInfo_ ? replaying_.open(path_, {}) : Recording(path_);
    warnOfDamage(recording.caveats());
    for (size_t index = 0; index < recording.processCount(); ++index) {
      const Process process = recording.load(index);
      if (!runsLlvmOrMlir(process))
        continue;
      if (validIr_)
        attempt(validity_, validIrCheck, process,
                [&] { return checkValidity(recording, process); });
      if (debugInfo_)
        attempt(losses_, debugInfoCheck, process,
                [&] { return checkDebugInfo(recording, process); });
    }
    if (validity_.checked + losses_.checked == 0)
      fail("nothing was checked{}", validity_.unchecked + losses_.unchecked == 0
                                        ? ": the recording has no passes of LLVM or MLIR"
                                        : "");
    if (!format_.isJson())
      printSummary();
    return validity_.findings + losses_.findings != 0 ? CheckFailed : Done;
  }

private:
  void attempt(Tally& tally, std::string_view subject, const Process& process,
               const std::function<std::vector<Finding>()>& check) {
    std::vector<Finding> findings;
    try {
      findings = check();
    } catch (const Error& obstacle) {
      ++tally.unchecked;
      return printWarning(fmt::format("{} was not checked for {}: {}", subject,
                                      describeCompile(process), obstacle.what()));
    }
    ++tally.checked;
    tally.findings += findings.size();
    std::string lastHeading;
    for (const Finding& finding : findings)
      format_.isJson() ? printJsonRow(finding) : printFinding(finding, lastHeading);
  }

  std::vector<Finding> checkValidity(const Recording& recording, const Process& process) {
    if (readKeptInputs(recording.file(process.index)).obstacle.empty())
      printNote("verifying each step of " + describeCompile(process));
    if (const auto invalid = findInvalidIr(recording, process, replaying_.asker()))
      return {findingOf(process, *invalid)};
    return {};
  }

  std::vector<Finding> checkDebugInfo(const Recording& recording, const Process& process) {
    IrStore store(recording.file(process.index), process);
    DebugInfoLosses losses = findDebugInfoLosses(store);
    if (!losses.sawIr)
      fail("the recording has no IR of its functions");
    const auto isMlir = [](const Pass& pass) { return pass.level == Level::Mlir; };
    if (!losses.sawLocations && std::ranges::any_of(process.passes, isMlir))
      losses = replayWithMlirLocations(recording, process, replaying_.asker());
    const auto isFilter = [](const auto& property) {
      return property.first.starts_with(format::property::filterPrefix);
    };
    if (std::ranges::any_of(process.properties, isFilter))
      printWarning(fmt::format("for {}, only the IR that the filters kept was checked",
                               describeCompile(process)));
    warnOfDamage(process.caveats);
    warnOfDamage(store.caveats());
    sawLocations_ |= losses.sawLocations;
    return std::move(losses.findings);
  }

  static void printFinding(const Finding& finding, std::string& lastHeading) {
    const bool isInvalid = finding.check == validIrCheck;
    std::string heading =
        finding.step
            ? fmt::format("Step {}, {}", static_cast<uint64_t>(*finding.step), finding.pass)
            : finding.pass;
    if (!finding.unit.empty() && finding.unit != finding.file)
      heading += " on " + demangle(finding.unit);
    heading += fmt::format(" ({}){}:", finding.file,
                           !isInvalid     ? ""
                           : finding.step ? " left invalid IR"
                                          : " is invalid");
    if (std::exchange(lastHeading, heading) != heading)
      printLine(paint(isInvalid ? Colour::Red : Colour::Bold, printable(heading)));
    for (const std::string_view line : splitLines(finding.text))
      printLine("  " + printable(line));
  }

  void printSummary() const {
    if (validity_.findings + losses_.findings != 0)
      printLine();
    printTally(validIrCheck, validity_,
               validity_.findings != 0 ? "invalid IR in " + plural(validity_.findings, "compile")
                                       : "valid after every pass");
    printTally(debugInfoCheck, losses_,
               losses_.findings != 0 ? formatCount(losses_.findings) + " dropped"
               : sawLocations_       ? "nothing dropped"
                                     : "there are no source locations to drop; compile with -g");
  }

  static void printTally(std::string_view check, const Tally& tally, const std::string& result) {
    if (tally.checked == 0 && tally.unchecked != 0)
      printLine(fmt::format("{}: not checked", check));
    else if (tally.unchecked != 0)
      printLine(fmt::format("{}: of {} checked, {}; {} not checked", check,
                            plural(tally.checked, "compile"), result,
                            formatCount(tally.unchecked)));
    else if (tally.checked != 0)
      printLine(fmt::format("{}: {}", check, result));
  }

  std::string path_;
  bool validIr_ = false;
  bool debugInfo_ = false;
  OutputFormat format_;
  Replaying replaying_;

  Tally validity_;
  Tally losses_;
  bool sawLocations_ = false;
};

const Registration<Check>
    registration({"check", "Find the steps that left invalid IR or dropped debug information",
                  "passtrace check --valid-ir"});

} // namespace
} // namespace passtrace::cli
