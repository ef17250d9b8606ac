#include "cli/command.h"
#include "cli/output.h"
#include "cli/replaying.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "view/browser.h"
#include "view/saved_page.h"
#include "view/served.h"

#include <cstdio>

namespace passtrace::cli {
namespace {

#ifdef PASSTRACE_HAS_VIEWER
constexpr bool hasViewer = true;
#else
constexpr bool hasViewer = false;
#endif

class View : public Command {
public:
  void declare(Options& options) override {
    options.recording(path_);
    options.option("--compare", &otherPath_, "REC", "A second recording to compare it with");
    options.option("--rules", &rulesPath_, "FILE", "Rules about functions, for the Checks view");
    options.option("--html", &html_, "FILE", "Write one self-contained page, and serve nothing");
    options.option("--unit", &units_, "U",
                   "With --html: hold only this unit's IR and source lines; may be repeated");
    options.flag("--no-source", noSource_, "With --html: leave out the text of source files");
    options.flag("--keep-secrets", keepSecrets_,
                 "With --html: do not mask macro values and credentials");
    options.option("--port", &port_, "N", "The port to listen on; by default, any free one");
    options.flag("--no-open", noOpen_, "Print the address, and start no browser");
    replaying_.declare(options);
  }

  int run() override {
    if (!html_ && (!units_.empty() || noSource_ || keepSecrets_))
      fail(
          "--unit, --no-source and --keep-secrets choose what a saved page holds; add --html FILE");
    if (port_ > UINT16_MAX)
      fail("--port must be at most {}", UINT16_MAX);

    if constexpr (!hasViewer)
      fail("this passtrace was built without the viewer; install npm and cpp-httplib, and build "
           "it again");
    else if (html_)
      save();
    else
      serve();
    return Done;
  }

private:
  std::optional<view::RulesFile> rules() const {
    return rulesPath_ ? std::optional(view::RulesFile{*rulesPath_, readRules(*rulesPath_)})
                      : std::nullopt;
  }

  void save() const {
    const std::filesystem::path file = *html_;
    for (const std::string_view reserved :
         {format::processExtension, format::tailExtension, format::runExtension})
      if (file.extension() == reserved)
        fail("{} files are parts of recordings; give --html another name", reserved);
    for (const std::string& unit : units_)
      replaying_.open(path_, {.unit = unit, .lineage = true});
    view::SourceFiles sources;
    view::Session session(replaying_.open(path_), sources);
    std::optional<Recording> other;
    if (otherPath_)
      other.emplace(replaying_.open(*otherPath_));
    const auto report = [](std::string_view text, std::optional<double>) { printNote(text); };
    const view::SavedPage page =
        view::savePage(session, other ? &*other : nullptr,
                       {.units = units_,
                        .withSource = !noSource_,
                        .secrets = keepSecrets_ ? Secrets::Keep : Secrets::Mask,
                        .rules = rules(),
                        .job = {replaying_.asker(), report}});
    writeFile(file, page.html);
    printNote(fmt::format("wrote {}: {}, {}", printable(*html_), plural(page.units, "unit"),
                          formatBytes(static_cast<int64_t>(page.html.size()))));
    std::string list;
    for (const std::string& source : page.sources)
      list += "\n  " + printable(source);
    if (!list.empty())
      printNote(fmt::format("it holds {}these source files, which --no-source leaves out:{}",
                            units_.empty() ? "" : "those units' lines of ", list));
  }

  void serve() const {
    view::Served served(path_, otherPath_, replaying_.agreed(), rules());
    view::BrowserLaunch browser;
    const auto answer = [&](const view::Request& request) {
      browser.pageHasLoaded();
      return served.answer(request);
    };
    const auto ready = [&](const std::string& address) {
      printLine(address);
      std::fflush(stdout);
      const bool opened = !noOpen_ && browser.open(address);
      printNote(fmt::format("{}Ctrl-C stops the viewer",
                            opened ? "" : "open that address in a browser; "));
    };
    view::serve(port_, {answer, ready});
  }

  std::string path_;
  std::optional<std::string> otherPath_;
  std::optional<std::string> rulesPath_;
  std::optional<std::string> html_;
  std::vector<std::string> units_;
  bool noSource_ = false;
  bool keepSecrets_ = false;
  uint64_t port_ = 0;
  bool noOpen_ = false;
  Replaying replaying_;
};

const Registration<View> registration({"view", "Explore a recording in the browser",
                                       "passtrace view --html bug.html --unit main"});

} // namespace
} // namespace passtrace::cli
