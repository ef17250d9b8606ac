#include "view/browser.h"

#include "support/text.h"

#include <cstdlib>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace passtrace::view {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// In a session of its own, so that the Ctrl-C that stops the viewer spares the browser.
bool startDetached(std::vector<std::string> words) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words)
    arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_RDWR, 0);
  // A browser that kept the listening socket would hold the port after we end.
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  pid_t child = 0;
  const bool started =
      posix_spawnp(&child, arguments[0], &files, &attributes, arguments.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  if (started)
    std::thread([child] { waitpid(child, nullptr, 0); }).detach();
  return started;
}

} // namespace

bool openInBrowser(const std::string& address) {
  // By convention $BROWSER lists commands between colons, with %s for the address.
  for (const std::string_view command : split(variable("BROWSER"), ':')) {
    std::vector<std::string> words;
    for (const std::string_view word : split(command, ' ')) {
      if (!word.empty())
        words.emplace_back(word == "%s" ? address : word);
    }
    if (words.empty())
      continue;
    if (!contains(command, "%s"))
      words.push_back(address);
    if (startDetached(std::move(words)))
      return true;
  }
  const bool hasDesktop = !variable("DISPLAY").empty() || !variable("WAYLAND_DISPLAY").empty();
  return hasDesktop && startDetached({"xdg-open", address});
}

} // namespace passtrace::view
