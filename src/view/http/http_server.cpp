#include "view/server.h"

#include "support/error.h"
#include "support/text.h"

#include <httplib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <unistd.h>

namespace passtrace::view {
namespace {

constexpr const char* loopback = "127.0.0.1";
constexpr const char* plainText = "text/plain; charset=utf-8";

std::string newToken() {
  std::array<unsigned char, 16> bytes{};
  if (getentropy(bytes.data(), bytes.size()) != 0)
    fail("cannot make the viewer's token: {}", std::strerror(errno));
  std::string token;
  for (const unsigned char byte : bytes)
    token += fmt::format("{:02x}", byte);
  return token;
}

/// Takes the same time wherever the first difference is.
bool startsWithSecret(std::string_view text, std::string_view secret) {
  if (text.size() < secret.size())
    return false;
  unsigned difference = 0;
  for (size_t i = 0; i < secret.size(); ++i)
    difference |= static_cast<unsigned char>(text[i] ^ secret[i]);
  return difference == 0;
}

/// A web page can point a name of its own at loopback, but cannot hide that name. Any port is
/// accepted, since `ssh -L` may change it.
bool namesLoopback(std::string_view host) {
  const size_t colon = host.rfind(':');
  if (colon != std::string_view::npos && parseUnsigned(host.substr(colon + 1)))
    host = host.substr(0, colon);
  return host == loopback || host == "localhost" || host == "[::1]";
}

void send(httplib::Response& response, int status, const char* type, std::string body) {
  response.status = status;
  const size_t size = body.size();
  // httplib leaves provided content as it is. Compressing costs more than loopback would save.
  response.set_content_provider(
      size, type, [body = std::move(body)](size_t offset, size_t length, httplib::DataSink& sink) {
        return offset + length <= body.size() && sink.write(body.data() + offset, length);
      });
}

void respond(const httplib::Request& request, httplib::Response& response, const std::string& root,
             std::string_view page, const ServerHooks& hooks) {
  if (request.get_header_value_count("Host") != 1 ||
      !namesLoopback(request.get_header_value("Host")))
    return send(response, 403, plainText, "The viewer answers only as 127.0.0.1 or localhost.\n");
  if (!startsWithSecret(request.path, root))
    return send(response, 403, plainText,
                "This address lacks the viewer's token. Open the one that passtrace view "
                "printed; each run has a new one.\n");
  if (request.method != "GET")
    return send(response, 405, plainText, "The viewer only reads.\n");

  const bool aboutOther = std::string_view(request.path).substr(root.size()).starts_with("b/");
  const std::string path = request.path.substr(root.size() + (aboutOther ? 2 : 0));
  if (path.empty())
    return send(response, 200, "text/html; charset=utf-8", std::string(page));
  if (!path.starts_with("api/"))
    return send(response, 404, plainText, "The viewer has no such page.\n");
  try {
    const Request question{
        path.substr(4), {request.params.begin(), request.params.end()}, aboutOther};
    Response answer = hooks.answer(question);
    response.set_header("Generation", std::to_string(answer.generation));
    send(response, 200, "application/json", std::move(answer.json));
  } catch (const std::exception& problem) {
    send(response, 400, plainText, problem.what());
  }
}

} // namespace

void passtraceServe(uint16_t port, std::string_view page, const ServerHooks& hooks) {
  const std::string root = "/" + newToken() + "/";
  httplib::Server server;
  server.set_tcp_nodelay(true);
  // The default, SO_REUSEPORT, would let a second viewer share the port and take half the requests.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.set_default_headers({{"Cache-Control", "no-store"},
                              {"Content-Security-Policy", "frame-ancestors 'none'"},
                              {"Cross-Origin-Resource-Policy", "same-origin"},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"}});
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    respond(request, response, root, page, hooks);
    return httplib::Server::HandlerResponse::Handled;
  });

  int bound = port;
  if (port == 0)
    bound = server.bind_to_any_port(loopback);
  else if (!server.bind_to_port(loopback, port))
    bound = -1;
  if (bound < 0)
    fail("cannot listen on {} port {}: {}; choose another with --port", loopback, port,
         std::strerror(errno));
  hooks.ready(fmt::format("http://{}:{}{}", loopback, bound, root));
  if (!server.listen_after_bind())
    fail("the viewer's server stopped: {}", std::strerror(errno));
}

} // namespace passtrace::view
