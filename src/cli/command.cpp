#include "cli/command.h"

namespace passtrace::cli {

constexpr const char* defaultRecording = "passtrace.out";

Option& Options::flag(std::string names, bool& target, std::string help) {
  return option(std::move(names), &target, "", std::move(help));
}

Option& Options::option(std::string names, Option::Target target, std::string valueName,
                        std::string help) {
  options_.push_back({std::move(names), target, std::move(valueName), std::move(help)});
  return options_.back();
}

Option& Options::positional(std::string name, Option::Target target, std::string help) {
  return option(std::move(name), target, "", std::move(help));
}

void Options::recording(std::string& path) {
  path = defaultRecording;
  positional("REC", &path, "The recording (default: passtrace.out)");
}

void Options::outputRecording(std::string& path) {
  path = defaultRecording;
  option("-o,--output", &path, "REC", "Where to record (default: passtrace.out)");
}

void Options::json(bool& enabled) {
  flag("--json", enabled, "Print JSON Lines");
}

void Options::trailingCommand(std::vector<std::string>& command, std::string help) {
  positional("COMMAND", &command, std::move(help) + ", after --").required();
}

std::vector<RegisteredCommand>& registeredCommands() {
  static std::vector<RegisteredCommand> commands;
  return commands;
}

} // namespace passtrace::cli
