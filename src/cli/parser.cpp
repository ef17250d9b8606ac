#include "cli/parser.h"

#include "support/error.h"
#include "support/text.h"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <map>

namespace passtrace::cli {
namespace {

void assign(const Option& /*option*/, const std::string& text, std::string& target) {
  target = text;
}

void assign(const Option& /*option*/, const std::string& text, std::vector<std::string>& target) {
  target.push_back(text);
}

void assign(const Option& /*option*/, const std::string& /*text*/, bool& target) {
  target = true;
}

void assign(const Option& option, const std::string& text, uint64_t& target) {
  const std::optional<uint64_t> number = parseUnsigned(text);
  if (!number)
    fail("{} takes a whole number, not '{}'", option.names, printable(text));
  target = *number;
}

void assign(const Option& option, const std::string& text, double& target) {
  if (!CLI::detail::lexical_cast(text, target))
    fail("{} takes a number, not '{}'", option.names, printable(text));
}

template <typename T>
void assign(const Option& option, const std::string& text, std::optional<T>& target) {
  assign(option, text, target.emplace());
}

void addOption(CLI::App& app, const Option& option) {
  const auto store = [option](const std::string& text) {
    std::visit([&](auto* target) { assign(option, text, *target); }, option.target);
  };
  if (std::holds_alternative<bool*>(option.target)) {
    app.add_flag_callback(option.names, [store] { store(""); }, option.help);
    return;
  }
  const auto storeAll = [store](const CLI::results_t& values) {
    std::ranges::for_each(values, store);
    return true;
  };
  CLI::Option* added = app.add_option(option.names, CLI::callback_t(storeAll), option.help);
  added->type_name(option.valueName)->required(option.isRequired);
  if (std::holds_alternative<std::vector<std::string>*>(option.target)) {
    added->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (!option.names.starts_with('-'))
      added->expected(1, -1)->allow_extra_args();
  }
  if (!option.choices.empty())
    added->check(CLI::IsMember(option.choices));
}

CLI::App* addCommand(CLI::App& root, const CommandInfo& info) {
  CLI::App* parent = &root;
  std::string name = info.name;
  if (const size_t space = name.find(' '); space != std::string::npos) {
    const std::string group = name.substr(0, space);
    const auto existing =
        root.get_subcommands([&](CLI::App* app) { return app->get_name() == group; });
    parent = existing.empty() ? root.add_subcommand(group, "See 'passtrace " + group + " --help'")
                              : existing.front();
    parent->require_subcommand(1);
    name.erase(0, space + 1);
  }
  return parent->add_subcommand(name, info.summary)
      ->footer(std::string("Example:\n  ") + info.example);
}

void rejectUnknownCommand(const CLI::App& root, std::string_view word) {
  std::vector<std::string> names;
  for (const CLI::App* app : root.get_subcommands({}))
    names.push_back(app->get_name());
  if (!word.starts_with('-') && std::ranges::count(names, word) == 0)
    fail("there is no command '{}'; the nearest is '{}', and --help lists them all",
         printable(word), nearestMatches(word, names).at(0));
}

} // namespace

Command* parseCommandLine(std::span<char*> arguments) {
  CLI::App root("A flight recorder for compilers.", "passtrace");
  root.set_version_flag("--version", "passtrace " PASSTRACE_VERSION);

  std::ranges::sort(registeredCommands(), {},
                    [](const RegisteredCommand& entry) { return std::string(entry.info.name); });
  std::map<CLI::App*, Command*> commands;
  std::map<CLI::App*, Option> trailingCommands;
  // What follows `--` belongs to the wrapped command, however much it looks like ours.
  const auto dashes = std::ranges::find(arguments, std::string_view("--"));
  for (const auto& [info, command] : registeredCommands()) {
    CLI::App* app = addCommand(root, info);
    // Declaring the options of every command would take longer than most queries' own work.
    if (std::find(arguments.begin(), dashes, app->get_name()) == dashes)
      continue;
    commands[app] = command.get();
    Options options;
    command->declare(options);
    for (Option option : options.all()) {
      if (option.names == "COMMAND") {
        option.isRequired = std::distance(dashes, arguments.end()) < 2;
        trailingCommands.emplace(app, option);
      }
      addOption(*app, option);
    }
  }
  root.require_subcommand(0, 1);
  if (arguments.size() > 1)
    rejectUnknownCommand(root, arguments[1]);
  const bool wraps = std::ranges::any_of(trailingCommands, [&](const auto& entry) {
    return std::find(arguments.begin(), dashes, entry.first->get_name()) != dashes;
  });
  const auto ownEnd = wraps ? dashes : arguments.end();

  try {
    root.parse(static_cast<int>(ownEnd - arguments.begin()), arguments.data());
  } catch (const CLI::Success& request) {
    root.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& problem) {
    fail("{}; see --help", problem.what());
  }
  for (const auto& [app, command] : commands) {
    if (!app->parsed())
      continue;
    if (trailingCommands.contains(app) && dashes != arguments.end())
      std::get<std::vector<std::string>*>(trailingCommands.at(app).target)
          ->assign(dashes + 1, arguments.end());
    return command;
  }
  fail("name a command\n\n{}", root.help());
}

} // namespace passtrace::cli
