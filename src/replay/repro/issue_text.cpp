#include "replay/repro/issue_text.h"

#include "support/files.h"
#include "support/markdown.h"
#include "support/subprocess.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace {
namespace {

/// A longer text is for an attachment.
constexpr size_t maxLinesInIssue = 150;
constexpr size_t maxBytesInIssue = 16'000;

std::string diffBlock(std::span<const UnitDiff> diffs, Secrets secrets) {
  std::string text;
  size_t lines = 0;
  size_t hidden = 0;
  for (const UnitDiff& diff : diffs)
    forEachUnifiedLine({diff}, [&](DiffStyle /*style*/, std::string_view line) {
      if (hidden != 0 || ++lines > maxLinesInIssue || text.size() + line.size() > maxBytesInIssue)
        ++hidden;
      else
        text += maskQuotedCommands(std::string(line), secrets) + '\n';
    });
  return codeBlock("diff", text) +
         (hidden == 0 ? "" : fmt::format("\nLeft out: {} of the diff.\n", plural(hidden, "line")));
}

std::string versionOf(const std::string& program) {
  const Outcome outcome =
      run({.command = timeLimit(10) + Words{program, "--version"}, .captureOutput = true});
  for (const std::string_view line : splitLines(outcome.output))
    if (outcome.status == 0 && contains(line, "version"))
      return std::string(trim(line));
  return "of an unknown version";
}

IrText withoutComments(std::string_view text) {
  IrText lines;
  for (const std::string_view line : splitLines(text))
    if (!line.starts_with(';'))
      lines.push_back({std::string(line)});
  return lines;
}

/// Empty where the input and the result are not the same language.
std::optional<UnitDiff> diffOfReduced(const ChosenStep& chosen, const Reproducer& reproducer,
                                      uint64_t seconds) {
  const Level level = chosen.pass.level;
  if (!reproducer.reduced.ends_with(extensionFor(level)))
    return std::nullopt;
  const Outcome outcome =
      run({.command = timeLimit(seconds) + Words{"sh", "-c",
                                                 R"(ulimit -c 0; exec sh run.sh "$1" 2>/dev/null)",
                                                 "sh", reproducer.reduced},
           .directory = reproducer.folder,
           .captureOutput = true});
  if (outcome.status != 0 || (level == Level::Llvm && outcome.output.starts_with("---")))
    return std::nullopt;
  UnitDiff diff{.labelBefore = reproducer.reduced,
                .labelAfter = "result",
                .level = level,
                .before = withoutComments(readFile(reproducer.folder / reproducer.reduced)),
                .after = withoutComments(outcome.output)};
  diff.lines =
      ir::diffTexts(diff.before, diff.after,
                    {.shapes = {.level = level, .metadataNumbers = true}, .useIdentity = false});
  return diff;
}

std::string inputSection(const Reproducer& reproducer, const std::string& name) {
  const std::filesystem::path path = reproducer.folder / name;
  if (!std::filesystem::exists(path))
    return {};
  const std::string content = readFile(path);
  const size_t lines = std::ranges::count(content, '\n');
  if (lines > maxLinesInIssue || content.size() > maxBytesInIssue ||
      content.find('\0') != std::string::npos)
    return fmt::format("\n### Input\n\nAttach `{}` ({}).\n", name,
                       formatBytes(static_cast<int64_t>(content.size())));
  return fmt::format("\n### Input\n\n`{}`:\n{}", name,
                     codeBlock(name.ends_with(".mlir") ? "mlir" : "llvm", content));
}

std::string changeSection(const ChosenStep& chosen, const Reproducer& reproducer, Secrets secrets,
                          uint64_t seconds) {
  const Step& step = chosen.step;
  if (step.status != StepStatus::Ok || !(step.changedItself || step.changedInside))
    return {};
  if (const std::optional<UnitDiff> diff = diffOfReduced(chosen, reproducer, seconds))
    return "\n### What the command changes\n" + diffBlock({&*diff, 1}, secrets);
  return "\n### What the pass changed in the recorded compile\n" +
         diffBlock(diffStep(chosen.store, chosen.index), secrets);
}

} // namespace

std::string issueText(const ChosenStep& chosen, const Reproducer& reproducer, Secrets secrets,
                      uint64_t seconds) {
  const Process& process = chosen.process;
  const Recipe& recipe = reproducer.recipe;
  const std::optional<Verdict>& verdict = reproducer.verdict;
  const std::string input = reproducer.reduced.empty() ? recipe.input() : reproducer.reduced;
  const auto shown = [&](const Words& words) { return shellJoin(maskCommand(words, secrets)); };

  std::string text =
      fmt::format("## {} on {}\n\n", codeSpan(reproducer.pass),
                  codeSpan(process.labelAt(process.ownerOf(chosen.step.unit), chosen.step.before)));
  text += "- Recorded with " + codeSpan(process.property(format::property::compiler));
  if (const std::string_view target = process.property(format::property::target); !target.empty())
    text += " for " + codeSpan(target);
  text += ": " + codeSpan(shown(process.command)) + "\n";
  if (verdict)
    text += fmt::format("- Checked with {}, {}\n", codeSpan(recipe.command[0]),
                        codeSpan(versionOf(recipe.command[0])));

  text += "\n### Command\n" + codeBlock("sh", shown(recipe.command + Words{input}));
  std::string happens =
      !verdict
          ? "The command was not checked."
          : fmt::format("It {}: {}.", verdict->reproduces ? "reproduces" : "does not reproduce",
                        verdict->explanation);
  if (!recipe.remark.empty())
    happens += "\n" + printable(recipe.remark);
  if (!reproducer.reduced.empty())
    happens += fmt::format("\nThat was checked on {}, from which {} was reduced.", recipe.input(),
                           reproducer.reduced);
  text += "\n### What happens\n" + codeBlock("text", maskQuotedCommands(happens, secrets));
  text += inputSection(reproducer, input) + changeSection(chosen, reproducer, secrets, seconds);
  if (verdict && !verdict->differences.empty())
    text += "\n### How the result differs from the recorded one\n" +
            diffBlock(verdict->differences, secrets);
  return text;
}

} // namespace passtrace
