#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace passtrace::cli {

enum ExitStatus { Done = 0, CheckFailed = 1, WrongUsage = 2 };

/// One flag, option or positional argument, and the variable that receives it.
struct Option {
  using Target = std::variant<bool*, std::string*, std::optional<std::string>*, uint64_t*,
                              std::optional<uint64_t>*, double*, std::optional<double>*,
                              std::vector<std::string>*>;

  /// "-o,--output" for an option; "REC" for a positional argument.
  std::string names;
  Target target;
  std::string valueName;
  std::string help;
  bool isRequired = false;
  std::vector<std::string> choices;

  Option& required() {
    isRequired = true;
    return *this;
  }
  Option& oneOf(std::vector<std::string> allowed) {
    choices = std::move(allowed);
    return *this;
  }
};

/// What a command accepts, as plain data, so that only the parser includes CLI11.
class Options {
public:
  Option& flag(std::string names, bool& target, std::string help);
  /// An option whose target is a vector may be repeated.
  Option& option(std::string names, Option::Target target, std::string valueName, std::string help);
  Option& positional(std::string name, Option::Target target, std::string help);

  /// `[REC]`, which defaults to passtrace.out.
  void recording(std::string& path);
  /// `-o REC`, which defaults to passtrace.out.
  void outputRecording(std::string& path);
  void json(bool& enabled);
  /// `-- COMMAND...`
  void trailingCommand(std::vector<std::string>& command, std::string help);

  const std::deque<Option>& all() const { return options_; }

private:
  std::deque<Option> options_;
};

class Command {
public:
  virtual ~Command() = default;
  virtual void declare(Options& options) = 0;
  /// Returns the exit status, or throws an Error.
  virtual int run() = 0;
};

struct CommandInfo {
  /// "report", or "gpu report" for a command in a group.
  const char* name;
  const char* summary;
  const char* example;
};

struct RegisteredCommand {
  CommandInfo info;
  std::unique_ptr<Command> command;
};

std::vector<RegisteredCommand>& registeredCommands();

/// A file in commands/ adds its command by defining one of these.
template <typename T> struct Registration {
  explicit Registration(const CommandInfo& info) {
    registeredCommands().push_back({info, std::make_unique<T>()});
  }
};

} // namespace passtrace::cli
