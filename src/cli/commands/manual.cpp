#include "cli/command.h"
#include "cli/output.h"

namespace passtrace::cli {
namespace {

/// One line of text, with nothing in it that roff would take as a request or an escape.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text)
    line += letter == '\\'   ? "\\e"
            : letter == '-'  ? "\\-"
            : letter == '\'' ? "\\(aq"
            : letter == '\n' ? "\n\\&"
                             : std::string(1, letter);
  return line;
}

void printCommand(const RegisteredCommand& entry) {
  printLine(".SS " + roff(entry.info.name));
  printLine(roff(entry.info.summary) + ".");
  Options options;
  entry.command->declare(options);
  for (const Option& option : options.all()) {
    std::string value = option.choices.empty() ? option.valueName : "";
    for (const std::string& choice : option.choices)
      value += (value.empty() ? "" : "|") + choice;
    printLine(".TP\n\\fB" + roff(option.names) + "\\fR \\fI" + roff(value) + "\\fR");
    printLine(roff(option.help));
  }
  printLine(".PP\n.EX\n" + roff(entry.info.example) + "\n.EE");
}

class Manual : public Command {
public:
  void declare(Options& /*options*/) override {}

  int run() override {
    print(R"(.TH PASSTRACE 1
.SH NAME
passtrace \- a flight recorder for compilers
.SH SYNOPSIS
.B passtrace record
[\fIOPTIONS\fR] \-\- \fICOMMAND\fR...
.br
.B passtrace
\fIQUERY\fR [\fIREC\fR] [\fIOPTIONS\fR]
.SH DESCRIPTION
.B passtrace record
runs a command and records the time, memory and IR of every pass of each LLVM or MLIR compiler that
it starts. The other commands read the recording, a folder that is passtrace.out by default.
.SH COMMANDS
)");
    for (const RegisteredCommand& entry : registeredCommands())
      printCommand(entry);
    print(R"(.SH EXIT STATUS
0 when done, 1 when a check found a difference or a failure, and 2 for wrong usage or unreadable
input.
.B record
exits as its command did.
.SH SEE ALSO
The manual, in share/doc/passtrace under the installation's prefix.
)");
    return Done;
  }
};

const Registration<Manual> registration({"manual", "Print the man page",
                                         "passtrace manual | man -l -"});

} // namespace
} // namespace passtrace::cli
