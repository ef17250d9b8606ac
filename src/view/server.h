#pragma once

#include "view/request.h"

#include <functional>

namespace passtrace::view {

struct Response {
  std::string json;
  /// When this grows, the page forgets the answers that it has.
  uint64_t generation = 0;
};

struct ServerHooks {
  /// It may throw, and is called on several threads.
  std::function<Response(const Request&)> answer;
  /// Called once, with the page's address, when connections are accepted.
  std::function<void(const std::string&)> ready;
};

/// Serves the viewer on loopback until the process is stopped. Port 0 picks a free one. Only a
/// request that has this run's token, and loopback as its Host, gets an answer.
void serve(uint16_t port, const ServerHooks& hooks);

/// Its work, in a library of its own: cpp-httplib brings OpenSSL, which would double the time that
/// every other command takes to start.
extern "C" [[gnu::visibility("default")]] void passtraceServe(uint16_t port, std::string_view page,
                                                              const ServerHooks& hooks);

} // namespace passtrace::view
