#include "import/log_reader.h"

#include "import/joining.h"
#include "support/text.h"

#include <utility>

namespace passtrace::importers {
namespace {

constexpr size_t maxErrors = 10;
constexpr size_t longestError = 2000;
constexpr size_t longestPrefix = 200;

/// Removes a prefix like the given one, in which any number may differ.
std::string_view withoutPrefix(std::string_view line, std::string_view prefix) {
  std::string_view rest = line;
  while (!prefix.empty()) {
    if (isDigit(prefix[0]) && !takeWhile(rest, isDigit).empty())
      takeWhile(prefix, isDigit);
    else if (takePrefix(rest, prefix.substr(0, 1)))
      prefix.remove_prefix(1);
    else
      return rest.empty() && trim(prefix).empty() ? rest : line;
  }
  return rest;
}

bool mayStartBanner(std::string_view line) {
  return !line.empty() && (line[0] == ';' || line[0] == '/' || line[0] == '*' || line[0] == '#');
}

bool isCutBanner(std::string_view line) {
  constexpr size_t telling = 3;
  for (const std::string_view start : {"// -----// IR ", "; *** IR ", "# *** IR ", "*** IR "})
    if (line.size() >= telling && line.substr(0, start.size()) == start.substr(0, line.size()))
      return true;
  return false;
}

/// A diagnostic has its severity apart from its text.
std::string messageOf(std::string_view line) {
  constexpr std::string_view severity = "error: ";
  std::string message(line);
  if (const size_t at = line.find(severity);
      at == 0 || (at != notFound && line.substr(0, at).ends_with(": ")))
    message.erase(at, severity.size());
  return message;
}

} // namespace

bool LogReader::read(Input& input, const FileFacts& facts) {
  if (facts.phase != phase_ && mlir_ && !phase_.empty())
    mlir_->history.endPhase(phase_);
  phase_ = facts.phase;
  facts_ = &facts;
  prefix_.clear();
  const uint64_t earlierFinds = bannerCount_ + timing_.reportCount();
  for (std::string_view line; input.nextLine(line);) {
    if (input.lineNumber() == 1 && facts.banner && findBanner(line) == notFound) {
      banner_ = facts.banner;
      ++bannerCount_;
    }
    if (!input.lastLineIsCut() || !isCutBanner(withoutPrefix(line, prefix_))) {
      readLine(line);
    } else if (!beginDump(line, findBanner(line))) {
      endDump(false, false);
      crash_ = Crash{.inBanner = true};
    }
  }
  endDump(true, input.wasCut());
  // Compressed data that stops short is proof of a cut, as a missing line end is not.
  if (input.wasCut() && !input.lastLineIsCut() && !crash_)
    crash_.emplace();
  timing_.add({});
  return bannerCount_ + timing_.reportCount() != earlierFinds;
}

void LogReader::readLine(std::string_view whole) {
  const std::string_view line = prefix_.empty() ? whole : withoutPrefix(whole, prefix_);
  if (mayStartBanner(line) && findBanner(line) == 0 && beginDump(whole, whole.size() - line.size()))
    return;
  const bool isInsideIr = llvmText_.isInsideFunction() || mlirText_.isInsideOperation();
  // A damaged banner would pass for a comment.
  if (!isInsideIr && line.starts_with("; *") && beginDamagedDump(line))
    return;
  if (addToDump(line) || beginDump(whole, findBanner(whole)) ||
      (!isInsideIr && beginDamagedDump(line)))
    return;
  if (banner_ && isInsideIr)
    ++strayLines_;
  readOtherOutput(line);
}

bool LogReader::addToDump(std::string_view line) {
  if (!banner_ || timing_.isReading())
    return false;
  if (banner_->level == Level::Mlir)
    return mlirText_.add(line);
  const bool mayBeDiff = llvmText_.shape() == LlvmText::Empty && banner_->kind == Banner::Dump;
  return (mayBeDiff && llvmDiff_.add(line)) || llvmText_.add(line);
}

bool LogReader::beginDump(std::string_view line, size_t bannerAt) {
  if (bannerAt == notFound)
    return false;
  std::string_view rest = line.substr(bannerAt);
  std::optional<Banner> banner = takeBanner(rest);
  // Anything else that follows makes it a quotation, as in a listing of source code.
  if (!banner || !(trim(rest).empty() || rest.starts_with("; ") || rest.starts_with("define ")))
    return false;
  openDump(std::move(*banner));
  prefix_ = line.substr(0, bannerAt <= longestPrefix ? bannerAt : 0);
  ++bannerCount_;
  if (!trim(rest).empty())
    addToDump(rest);
  return true;
}

bool LogReader::beginDamagedDump(std::string_view line) {
  std::optional<Banner> banner = crash_ ? std::nullopt : damagedBanner(line);
  if (banner)
    openDump(std::move(*banner));
  return banner.has_value();
}

void LogReader::openDump(Banner banner) {
  endDump(false, false);
  if (crash_)
    finish();
  timing_.add({});
  earlierErrors_ = std::exchange(errors_, {});
  banner_ = std::move(banner);
}

void LogReader::readOtherOutput(std::string_view line) {
  if (timing_.add(line))
    return;
  // The legacy call graph has a node for callers outside the module.
  if (banner_ && line == "Printing <null> Function" && llvmText_.shape() == LlvmText::Empty)
    banner_->kind = Banner::Ignored;
  if (errors_.size() < maxErrors &&
      (contains(line, "error: ") || contains(line, "ERROR: ") || contains(line, ": Assertion ")))
    errors_.push_back(messageOf(line.substr(0, longestError)));
  if (contains(line, "-print-")) {
    const auto hasAny = [&](std::initializer_list<std::string_view> flags) {
      return std::ranges::any_of(flags, [&](auto flag) { return contains(line, flag); });
    };
    sawFlagForAll_ |= hasAny({"-after-all", "-before-all"});
    sawFlagForSome_ |= hasAny({"-after=", "-before=", "-after ", "-before "});
  }
  if (bannerCount_ == 0)
    return;
  const bool isFatalError = line.starts_with("LLVM ERROR: ") ||
                            contains(line, "fatal error: error in backend: ") ||
                            (contains(line, ": Assertion ") && line.ends_with(" failed."));
  if (!crash_ && (isFatalError || line.starts_with("Stack dump") ||
                  line.starts_with("PLEASE submit a bug report")))
    crash_ = Crash{.isFatalError = isFatalError};
  if (!crash_ || !contains(line, "\tRunning pass "))
    return;
  // `Running pass "gvn<>" on function "f"`, or `Running pass 'Name' on function '@f'`.
  takeUntil(line, "Running pass ");
  const std::string_view quote = line.substr(0, 1);
  line.remove_prefix(quote.size());
  crash_->pass = takeUntil(line, std::string(quote) + " on ");
  crash_->unit.clear();
  if (takePrefix(line, "function ") && takePrefix(line, quote)) {
    takePrefix(line, "@");
    crash_->unit = line.substr(0, line.rfind(quote));
  }
}

void LogReader::endDump(bool atEnd, bool cut) {
  // With no IR after it, a line that is like a banner is a quotation.
  if (banner_ && banner_->damaged && llvmText_.shape() == LlvmText::Empty && !mlirText_.isWhole())
    banner_.reset();
  if (banner_ && banner_->kind != Banner::Ignored) {
    bannerCount_ += banner_->damaged ? 1 : 0;
    banner_->level == Level::Mlir ? endMlirDump(atEnd, cut) : endLlvmDump(atEnd, cut);
    lastLevel_ = banner_->level == Level::Mlir ? Level::Mlir : Level::Llvm;
  }
  banner_.reset();
  llvmText_.clear();
  llvmDiff_.clear();
  mlirText_.clear();
}

void LogReader::endLlvmDump(bool atEnd, bool cut) {
  const LlvmText& text = llvmText_;
  if (text.shape() == LlvmText::Empty && llvmDiff_.isMachine())
    for (const std::string_view line : splitLines(llvmDiff_.functions().front().after))
      llvmText_.add(line);
  if (llvm_ && llvm_->isForeign(*banner_, text)) {
    const std::optional<Crash> crash = std::exchange(crash_, std::nullopt);
    finishLlvm(false);
    crash_ = crash;
  }
  if (!llvm_)
    llvm_.emplace(job_, options_.tool.empty() ? "LLVM" : options_.tool);

  const bool last = atEnd || crash_;
  const bool hasNoEnd = text.shape() == LlvmText::Loop || text.shape() == LlvmText::Module;
  const bool endsWell = text.shape() == LlvmText::Module && text.text().ends_with("}\n");
  const bool stopsShort = text.isInsideFunction() || text.shape() == LlvmText::Empty ||
                          (last && ((cut && hasNoEnd && !endsWell) || text.lacksDefinitions() ||
                                    llvm_->lacksFunctions(text)));
  const bool hasDump = banner_->kind == Banner::Dump || banner_->kind == Banner::Start;
  const bool isDiff = text.shape() == LlvmText::Empty && !llvmDiff_.isMachine() &&
                      llvmDiff_.hasEdits() && (!last || (llvmDiff_.endsInBlank() && !cut));
  const bool whole = !hasDump || !stopsShort || isDiff;
  if (isDiff)
    llvm_->add(*banner_, llvmDiff_);
  else if (whole && banner_->kind != Banner::Unseen)
    llvm_->add(*banner_, text);
  else if (banner_->kind != Banner::Start)
    llvm_->addUnseen(*banner_, text, !whole && last ? StepStatus::Unfinished : StepStatus::Ok);
  else if (last)
    crash_.emplace();
  noteDump(llvm_->compile, llvm_->history, whole);
}

void LogReader::endMlirDump(bool atEnd, bool cut) {
  MlirOperation top = splitOperation(mlirText_.text());
  const bool endsInAlias = cut && mlirText_.printed() == Printed::Unknown &&
                           contains(top.text, "\n#") && !top.text.ends_with("}\n") &&
                           !top.text.ends_with(")\n");
  const bool whole = mlirText_.isWhole() && !endsInAlias;
  if (mlir_ && whole && facts_->folders.empty() &&
      mlir_->isForeign(*banner_, top, mlirText_.printed())) {
    const std::optional<Crash> crash = std::exchange(crash_, std::nullopt);
    finishMlir();
    crash_ = crash;
  }
  if (!mlir_)
    mlir_.emplace(job_, options_.tool.empty() ? "MLIR" : options_.tool);
  if (whole)
    mlir_->add(*banner_, top, mlirText_.printed(), facts_->folders);
  else
    mlir_->addUnseen(*banner_, top, atEnd || crash_ ? StepStatus::Unfinished : StepStatus::Ok);
  if (banner_->failed && mlir_->history.lastDump() != nullptr &&
      mlir_->history.lastDump()->kind != Dump::PhaseEnd)
    for (std::string& error : std::exchange(earlierErrors_, {}))
      mlir_->history.addError(std::move(error));
  noteDump(mlir_->compile, mlir_->history, whole);
}

void LogReader::noteDump(Compile& compile, const History& history, bool whole) {
  compile.addCaveat("stray_lines", "lines inside dumps were not IR, and were left out",
                    std::exchange(strayLines_, 0));
  compile.addCaveat("banner_damaged", "a dump's banner was damaged, so its pass is unknown",
                    banner_->damaged ? 1 : 0);
  if (whole)
    return;
  if (const Dump* last = history.lastDump();
      last != nullptr && last->status == StepStatus::Unfinished)
    compile.addCaveat("log_cut", "the log ends inside a dump, which was left out");
  else
    compile.addCaveat(
        "dump_unreadable",
        "a banner had no whole IR after it, as when compilers write to one log at once");
}

bool LogReader::hasEveryPass() const {
  return options_.hasEveryPass || job_.hasEveryPass || (sawFlagForAll_ && !sawFlagForSome_);
}

Ending LogReader::endingOf(Compile& compile, Level level, UnitId unit) {
  if (!crash_ || lastLevel_ != level)
    return {};
  const std::string name = crash_->pass.empty() ? "(unknown)" : crash_->pass;
  return {.early = true,
          .status = crash_->isFatalError ? StepStatus::Failed : StepStatus::Unfinished,
          .inBanner = crash_->inBanner,
          .pass = compile.passFor({.name = name, .level = level}),
          .passIsNamed = !crash_->pass.empty(),
          .unit = unit,
          .errors = std::exchange(errors_, {})};
}

void LogReader::finishLlvm(bool last) {
  const UnitId unit =
      crash_ && !crash_->unit.empty() ? llvm_->units.function(crash_->unit) : llvm_->units.module();
  llvm_->history.series.hasEveryPass |= hasEveryPass();
  const bool ended = llvm_->finish(endingOf(llvm_->compile, Level::Llvm, unit));
  finishLlvmCompile(job_, llvm_->compile, llvm_->units, ended, last);
  llvm_.reset();
}

void LogReader::finishMlir() {
  Compile& compile = mlir_->compile;
  std::vector<TimingReport> timing = timing_.takeReports();
  DumpSeries& series = mlir_->history.series;
  series.afterOnlyIfChanged = options_.afterOnlyIfChanged;
  series.hasEveryPass = hasEveryPass() || timesOnlyPassesOf(timing, compile);
  if (!phase_.empty() && !crash_)
    mlir_->history.endPhase(phase_);
  const bool ended = mlir_->history.finish(endingOf(compile, Level::Mlir, mlir_->units.root()));
  if (!options_.file.empty())
    compile.stream().write(format::PropertyRecord{format::property::file, options_.file});
  finishMlirCompile(compile, mlir_->units.root(), std::move(timing), ended);
  mlir_.reset();
}

void LogReader::finish() {
  if (llvm_)
    finishLlvm(true);
  if (mlir_)
    finishMlir();
  if (std::vector<TimingReport> timing = timing_.takeReports(); !timing.empty())
    importTimingAlone(job_, options_.tool.empty() ? "MLIR" : options_.tool, std::move(timing));
  crash_.reset();
}

} // namespace passtrace::importers
