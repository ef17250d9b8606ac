#include "cli/command.h"
#include "cli/output.h"
#include "gpu/markers/outcomes.h"
#include "gpu/markers/settings.h"
#include "support/error.h"
#include "support/files.h"
#include "support/subprocess.h"
#include "support/text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace passtrace::cli {
namespace {

namespace variables = gpu::variables;
using Arguments = std::vector<std::string>;
/// The settings given on the command line, by environment variable.
using GivenSettings = std::map<std::string, gpu::SettingText>;

constexpr std::string_view passName = "passtrace-gpu";

/// A scope on the command line is complete: what it does not name is not filtered.
void addScope(GivenSettings& given, std::string_view scope) {
  const std::map<std::string_view, const char*> fields = {{"cu", variables::scopeCu},
                                                          {"simd", variables::scopeSimd},
                                                          {"wave", variables::scopeWave},
                                                          {"wg", variables::scopeWorkgroup}};
  for (const auto& [field, variable] : fields)
    given[variable] = {fmt::format("--scope {}", field), "-1"};
  if (trim(scope) == "all")
    return;
  for (const std::string_view item : split(scope, ',')) {
    const std::vector<std::string_view> parts = split(item, '=');
    if (parts.size() != 2 || !fields.contains(trim(parts[0])) || trim(parts[1]).empty())
      fail("--scope has \"{}\"; it takes all, or a list of cu=MASK, simd=MASK, wave=MASK and "
           "wg=MASK",
           printable(item));
    given[fields.at(trim(parts[0]))].value = parts[1];
  }
}

/// True for `clang`, `clang-19`, `amdclang++` and `/opt/rocm/bin/hipcc`, given "clang" or "hipcc".
bool isProgram(const std::string& word, std::string_view program) {
  std::string name = std::filesystem::path(word).filename();
  name.erase(name.find_last_not_of("+-.0123456789") + 1);
  return name == program || name == "amd" + std::string(program);
}

/// What clang needs, in a form that draws no warning from a command that only links.
Arguments clangArguments(const std::string& plugin) {
  const auto headers = libraryDirectory().parent_path().parent_path() / "include";
  return {
      "--start-no-unused-arguments", "-fpass-plugin=" + plugin,       "-DSQTT_ENABLED=1",
      "-DAMD_SQTT_MARKER_ENABLE=1",  "-idirafter" + headers.string(), "--end-no-unused-arguments"};
}

/// The pass adds nothing the second time, so it can follow any pipeline, even one that has it.
void addToOpt(Arguments& command, const std::string& plugin) {
  bool hasPipeline = false;
  for (size_t i = 1; i < command.size(); ++i) {
    const std::string name = command[i].substr(0, command[i].find('='));
    hasPipeline |= name.size() == 3 && name.starts_with("-O");
    if (name != "-passes" && name != "--passes" && name != "-p")
      continue;
    const bool isJoined = name.size() < command[i].size();
    if (!isJoined && ++i == command.size())
      break;
    const size_t start = isJoined ? name.size() + 1 : 0;
    const std::string pipeline = command[i].substr(start);
    command[i].resize(start);
    command[i] += pipeline.empty() ? passName : fmt::format("module({}),{}", pipeline, passName);
    hasPipeline = true;
  }
  if (!hasPipeline)
    command.insert(command.begin() + 1, fmt::format("-passes={}", passName));
  command.insert(command.begin() + 1, "-load-pass-plugin=" + plugin);
}

/// For a build tool or a script: every clang that it starts reads this variable.
void addToEveryClang(Invocation& invocation, const std::string& plugin) {
  constexpr const char* variable = "CCC_OVERRIDE_OPTIONS";
  std::string edits;
  for (const std::string& argument : clangArguments(plugin)) {
    if (contains(argument, " "))
      fail("passtrace's path has a blank, so it cannot reach the compilers that {} starts; add "
           "-fpass-plugin={} to their flags",
           printable(invocation.command[0]), shellQuote(plugin));
    // Each `^` puts its argument first.
    edits.insert(0, " ^" + argument);
  }
  const std::string inherited = gpu::settingFromEnvironment(variable).value;
  invocation.environment[variable] = (inherited.empty() ? "#" : inherited) + edits;
}

/// Python runs the first `sitecustomize` on its path, and ours sets Triton's hook for its stages.
void addToTriton(Invocation& invocation) {
  constexpr const char* variable = "PYTHONPATH";
  const std::string inherited = gpu::settingFromEnvironment(variable).value;
  invocation.environment[variable] =
      (libraryDirectory() / "triton").string() + (inherited.empty() ? "" : ":" + inherited);
}

void addPlugin(Invocation& invocation) {
  const std::string plugin = libraryDirectory() / "passtrace-gpu.so";
  Arguments& command = invocation.command;
  if (isProgram(command[0], "opt")) {
    addToOpt(command, plugin);
  } else if (isProgram(command[0], "clang") || isProgram(command[0], "hipcc")) {
    const Arguments arguments = clangArguments(plugin);
    // In front, so that the user's own definitions win; but `-cc1` has to stay first.
    if (command.size() > 1 && command[1] == "-cc1")
      command.insert(command.begin() + 2, arguments.begin() + 1, arguments.end() - 1);
    else
      command.insert(command.begin() + 1, arguments.begin(), arguments.end());
  } else {
    addToEveryClang(invocation, plugin);
    addToTriton(invocation);
  }
}

/// The plugin can tell when HIP modules will be linked, but not when OpenCL or IR files will be.
bool linksSeveralModules(const Arguments& command) {
  const auto isModule = [](const std::string& word) {
    return word.ends_with(".cl") || word.ends_with(".ll") || word.ends_with(".bc");
  };
  const auto stopsEarly = [](const std::string& word) { return word == "-c" || word == "-S"; };
  return isProgram(command[0], "clang") && std::ranges::count_if(command, isModule) > 1 &&
         std::ranges::none_of(command, stopsEarly);
}

/// For a command in which no compiler reached the instrumenter.
std::string whyNothingRan(const std::string& program) {
  const std::string name = std::filesystem::path(program).filename();
  if (name.starts_with("iree-"))
    return "IREE has an LLVM of its own, which loads no plugin; `gpu run` takes the IR that "
           "--iree-hal-dump-executable-intermediates-to writes";
  if (isProgram(name, "nvcc"))
    return "nvcc compiles for NVIDIA's GPUs, and markers need AMD's thread trace";
  if (isProgram(name, "clang") || isProgram(name, "hipcc"))
    return "the command ran no LLVM pipeline, as when it only preprocesses or links";
  return fmt::format(
      "{} compiled nothing with clang or Triton; a build may be up to date or cached, and "
      "other compilers, such as IREE, XLA and nvcc, load no plugin",
      name);
}

/// Empty if something was. `outcomes` has a line for each module.
std::string whyNothingWasInstrumented(std::string_view outcomes, const std::string& program) {
  std::set<std::string> reasons;
  std::set<std::string_view> targets;
  bool usesTriton = false;
  for (const std::string_view line : splitLines(outcomes)) {
    if (line == gpu::outcome::instrumented)
      return "";
    if (line.starts_with(gpu::outcome::otherTarget))
      targets.insert(line.substr(gpu::outcome::otherTarget.size()));
    else if (line == gpu::outcome::triton)
      usesTriton = true;
    else
      reasons.emplace(line);
  }
  // The host half of a HIP compile is beside the point.
  if (!reasons.empty())
    return fmt::format("{}", fmt::join(reasons, "; "));
  if (!targets.empty())
    return fmt::format("the code is for {}, and markers need an AMD GPU",
                       fmt::join(targets, " and "));
  if (usesTriton)
    return "Triton compiled no kernel; any that it took from its cache are as an earlier run with "
           "these settings left them, and TRITON_ALWAYS_COMPILE=1 compiles them again";
  return whyNothingRan(program);
}

class GpuInstrument : public Command {
public:
  void declare(Options& options) override {
    const auto flag = [&](const char* name, const char* variable, const char* help) {
      options.flag(name, settings_.emplace_back(name, variable).isSet, help);
    };
    const auto option = [&](const char* name, const char* variable, const char* valueName,
                            const char* help) {
      options.option(name, &settings_.emplace_back(name, variable).value, valueName, help);
    };
    flag("--barriers", variables::barriers, "Mark barriers");
    option("--memory", variables::memory, "N:M",
           "Mark groups of up to N global loads or stores, at most M instructions apart");
    flag("--lds", variables::lds, "Mark each shared-memory access");
    flag("--lds-serialize", variables::serializeLds,
         "The same, under a lock, so that trace order is access order");
    option("--functions", variables::functions, "N|cost:N",
           "Mark entry and exit of device functions above this size or cost");
    option("--addresses", variables::addresses, "memory,lds", "Trace each lane's address");
    flag("--compact", variables::compact, "Trace evenly spaced addresses as base and stride");
    option("--kernel", variables::kernels, "LIST", "Only these kernels, and what they call");
    options.option("--scope", &scope_, "all|cu=MASK,...",
                   "Which waves emit markers, by cu, simd, wave and wg (default: cu=0x3)");
    option("--ordering", variables::ordering, "none|asm|fence",
           "What keeps memory operations from crossing a marker (default: fence)");
    option("--clock-bits", variables::clockBits, "N", "gfx12: pack N clock bits into each marker");
    option("--clock-shift", variables::clockShift, "N", "The lowest of those bits (default: 4)");
    option("--ids", variables::ids, "site|shared", "An id for each site (default) or each name");
    option("--first-id", variables::firstId, "auto|hash|N",
           "Where ids start; hash keeps files that are linked together apart");
    options.flag("--no-resources", skipsResources_,
                 "Do not report what the markers change, which takes up to two more compiles");
    options.trailingCommand(command_,
                            "A clang, hipcc or opt command, or one that runs clang or Triton");
  }

  int run() override { return exitLike(compile()); }

private:
  Outcome compile() {
    const GivenSettings given = givenSettings();
    const gpu::ParsedSettings parsed = gpu::parseSettings([&](const char* variable) {
      const auto found = given.find(variable);
      if (found != given.end())
        return found->second;
      gpu::SettingText inherited = gpu::settingFromEnvironment(variable);
      for (const Setting& setting : settings_)
        if (inherited.value.empty() && setting.variable == inherited.name)
          inherited.name = setting.name;
      return inherited;
    });
    if (!parsed.error.empty())
      fail("{}", parsed.error);

    Invocation invocation{.command = command_};
    for (const auto& [variable, setting] : given)
      invocation.environment[variable] = setting.value;
    if (parsed.settings.idStart == gpu::IdStart::Automatic && linksSeveralModules(command_))
      invocation.environment[variables::firstId] = "hash";
    addPlugin(invocation);
    const TemporaryDirectory folder;
    const std::string outcomes = folder.path() / "outcomes";
    writeFile(outcomes, "");
    invocation.environment[gpu::outcome::variable] = outcomes;

    Outcome outcome = passtrace::run(invocation);
    if (!outcome.startFailure.empty())
      printError(outcome.startFailure);
    if (const std::string why = whyNothingWasInstrumented(readFile(outcomes), command_[0]);
        outcome.status == 0 && !why.empty())
      printWarning("nothing was instrumented: " + printable(why));
    return outcome;
  }

  /// A flag or option, and the variable that takes it into the compiler.
  struct Setting {
    std::string name, variable;
    bool isSet = false;
    std::optional<std::string> value;
  };

  GivenSettings givenSettings() const {
    GivenSettings given;
    for (const Setting& setting : settings_)
      if (setting.isSet || setting.value)
        given[setting.variable] = {setting.name, setting.value.value_or("1")};
    if (scope_)
      addScope(given, *scope_);
    if (skipsResources_ || gpu::settingFromEnvironment(variables::resources).value.empty())
      given[variables::resources] = {"--no-resources", skipsResources_ ? "0" : "1"};
    return given;
  }

  std::deque<Setting> settings_;
  std::optional<std::string> scope_;
  bool skipsResources_ = false;
  Arguments command_;
};

const Registration<GpuInstrument>
    registration({"gpu instrument", "Compile AMD GPU kernels with thread-trace markers",
                  "passtrace gpu instrument --barriers --lds -- hipcc -g -O2 app.hip -o app"});

} // namespace
} // namespace passtrace::cli
