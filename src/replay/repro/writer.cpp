#include "replay/repro/writer.h"

#include "analysis/queries/step_ir.h"
#include "replay/repro/extraction.h"
#include "replay/repro/script.h"
#include "support/error.h"
#include "support/files.h"
#include "support/subprocess.h"
#include "support/text.h"

namespace passtrace {
namespace {

bool haveSameInput(const Recipe& a, const Recipe& b) {
  const auto sourceOf = [](const Recipe& recipe) {
    return std::tuple(recipe.scope == Scope::Compiler, recipe.moment, recipe.module,
                      recipe.extractsFunction, recipe.preparation);
  };
  return sourceOf(a) == sourceOf(b);
}

bool isBitcode(std::string_view content) {
  return content.starts_with("BC\xC0\xDE") || content.starts_with("\xDE\xC0\x17\x0B");
}

bool succeedsIn(const std::filesystem::path& folder, const Words& command) {
  return run({.command = command, .directory = folder, .captureOutput = true}).status == 0;
}

} // namespace

bool ReproWriter::write(const Recipe& recipe) {
  if (!claimed_)
    claimed_.emplace(folder_);
  if (!written_ || !haveSameInput(*written_, recipe)) {
    claimed_->removeOurFiles();
    written_ = recipe;
    hasInput_ =
        recipe.scope == Scope::Compiler ? writeKeptModule(recipe) : writeRecordedModule(recipe);
    if (chosen_.step.status == StepStatus::Ok)
      writeIr(folder_ / "expected.txt", joinLines(showStep(chosen_.store, chosen_.index, {})));
  }
  writeRunScript(recipe);
  claimed_->noteOurFiles();
  return hasInput_;
}

void ReproWriter::writeRunScript(const Recipe& recipe) const {
  const Process& process = chosen_.process;
  const auto shown = [&](const Words& words) { return shellJoin(maskCommand(words, secrets_)); };
  // `$1` is relative to the caller, so the script stays where it is.
  writeScript(
      folder_ / "run.sh",
      {fmt::format("Step {}: {} on {}", static_cast<uint64_t>(process.idOf(chosen_.index)),
                   chosen_.pass.name, process.breadcrumbAt(chosen_.step.unit, chosen_.step.before)),
       fmt::format("Recorded with {}: {}", process.property(format::property::compiler),
                   shown(process.command)),
       recipe.remark,
       recipe.preparation.empty() ? "" : "The input is from: " + shown(recipe.preparation),
       shown(recipe.command) == shellJoin(recipe.command) ? ""
                                                          : "It runs: " + shown(recipe.command),
       "Usage: run.sh [INPUT [OPTION...]]"},
      fmt::format("[ $# -gt 0 ] || set -- \"$(dirname \"$0\")/{}\"\nexec {} \"$@\"\n",
                  recipe.input(), commandForScript(recipe.command, secrets_)));
}

bool ReproWriter::writeRecordedModule(const Recipe& recipe) const {
  const UnitId root = outermostWithIr(chosen_.process, chosen_.step.unit, recipe.moment);
  if (root == UnitId::None)
    return false;
  IrText module = IrPrinter(chosen_.store).print(root, recipe.moment);
  const bool isMlir = recipe.tool == Tool::MlirOpt;
  if (recipe.extractsFunction && isMlir)
    extractMlirFunction(chosen_, module, recipe.moment);
  writeIr(folder_ / recipe.module, joinLines(module));
  if (recipe.extractsFunction && !isMlir &&
      !extractLlvmFunction(chosen_.process, chosen_.process.symbolOf(chosen_.step), module,
                           recipe.moment, folder_ / recipe.module))
    return false;
  return recipe.preparation.empty() || succeedsIn(folder_, recipe.preparation);
}

/// Bitcode becomes text with its use-list order, which can be read, and masked.
bool ReproWriter::writeKeptModule(const Recipe& recipe) const {
  std::string content = chosen_.command.keptModule();
  if (isBitcode(content)) {
    const TemporaryDirectory scratch;
    writeFile(scratch.path() / "input.bc", content);
    const std::string& program = recipe.command[0];
    const Words print =
        recipe.tool == Tool::Clang
            ? Words{program, "-cc1"} + chosen_.command.optionsForKeptModule() +
                  Words{"-emit-llvm", "-emit-llvm-uselists", "-disable-llvm-passes", "-x", "ir"}
            : Words{recipe.tool == Tool::Opt ? program : stockTool(chosen_.process, "opt"), "-S",
                    "-preserve-ll-uselistorder"};
    if (!succeedsIn(scratch.path(), print + Words{"input.bc", "-o", "input.ll"}))
      return false;
    content = readFile(scratch.path() / "input.ll");
  }
  writeIr(folder_ / recipe.module, content);
  return true;
}

/// Metadata may quote the command line. The program's own constants must stay as they are.
void ReproWriter::writeIr(const std::filesystem::path& path, std::string_view text) const {
  std::string masked;
  masked.reserve(text.size() + 1);
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with('!'))
      masked += maskQuotedCommands(std::string(line), secrets_);
    else
      masked += line;
    masked += '\n';
  }
  masked.resize(masked.empty() ? 0 : masked.size() - 1);
  writeFile(path, masked);
}

} // namespace passtrace
