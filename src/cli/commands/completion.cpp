#include "cli/command.h"
#include "cli/output.h"
#include "support/text.h"

#include <fmt/core.h>

#include <map>
#include <set>

namespace passtrace::cli {
namespace {

std::string quotedWords(const auto& words) {
  std::string joined;
  for (const auto& word : words)
    joined += (joined.empty() ? "" : " ") + std::string(word);
  return shellQuote(joined);
}

/// The arm of a `case` on the words so far that sets what this command takes.
std::string armFor(const RegisteredCommand& entry) {
  Options options;
  entry.command->declare(options);
  std::vector<std::string_view> flags{"--help"};
  std::string choices;
  for (const Option& option : options.all()) {
    if (!option.names.starts_with('-'))
      continue;
    for (const std::string_view name : split(option.names, ',')) {
      flags.push_back(name);
      if (!option.choices.empty())
        choices += fmt::format("      [[ $previous == {} ]] && words={}\n", name,
                               quotedWords(option.choices));
    }
  }
  return fmt::format("    '{} '*)\n      [[ $current == -* ]] && words={}\n{}      ;;\n",
                     entry.info.name, quotedWords(flags), choices);
}

std::string bashScript() {
  std::map<std::string, std::set<std::string_view>> nextWords;
  std::string arms;
  for (const RegisteredCommand& entry : registeredCommands()) {
    const std::vector<std::string_view> words = split(entry.info.name, ' ');
    nextWords[" "].insert(words[0]);
    if (words.size() > 1)
      nextWords[std::string(words[0]) + " "].insert(words[1]);
    arms += armFor(entry);
  }
  std::string groups;
  for (const auto& [typed, words] : nextWords)
    groups += fmt::format("    '{}') words={} ;;\n", typed, quotedWords(words));
  return R"(_passtrace() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words=
  case "${COMP_WORDS[*]:1:COMP_CWORD-1} " in
    *' -- ') COMPREPLY=($(compgen -c -- "$current")); return ;;
    *' -- '*) ;;
)" + groups +
         arms + R"(  esac
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _passtrace passtrace
)";
}

class Completion : public Command {
public:
  void declare(Options& options) override {
    options.positional("SHELL", &shell_, "The shell").oneOf({"bash", "zsh"}).required();
  }

  int run() override {
    if (shell_ == "zsh")
      printLine("autoload -U +X bashcompinit && bashcompinit");
    print(bashScript());
    return Done;
  }

private:
  std::string shell_;
};

const Registration<Completion> registration({"completion",
                                             "Print a script that completes commands and options",
                                             "source <(passtrace completion bash)"});

} // namespace
} // namespace passtrace::cli
