#include "capture/recorder/rust_symbols.h"

#include "support/text.h"

#include <algorithm>
#include <charconv>

namespace passtrace::recorder {
namespace {

using Names = std::vector<std::string_view>;

/// `5hello`. Empty if there is no length, or it runs past the end.
std::optional<std::string_view> takeCounted(std::string_view& rest) {
  size_t size = 0;
  const auto [end, problem] = std::from_chars(rest.begin(), rest.end(), size);
  if (problem != std::errc() || size > static_cast<size_t>(rest.end() - end))
    return std::nullopt;
  rest = {end + size, rest.end()};
  return std::string_view(end, size);
}

/// `a..b..Type`, up to its arguments.
Names legacyTypePath(std::string_view text) {
  for (const std::string_view reference : {"$RF$", "mut$u20$"})
    text.remove_prefix(text.starts_with(reference) ? reference.size() : 0);
  Names path = split(text.substr(0, text.find('$')), '.');
  std::erase(path, "");
  return path;
}

std::vector<RustHome> legacyHomes(std::string_view rest) {
  Names path;
  while (const std::optional<std::string_view> name = takeCounted(rest))
    path.push_back(*name);
  // The hash, and closures.
  do
    path.resize(std::max<size_t>(path.size(), 1) - 1);
  while (!path.empty() && contains(path.back(), "$"));
  if (path.size() < 2)
    return {};
  const std::string_view function = path.back();
  path.pop_back();
  constexpr std::string_view open = "_$LT$";
  constexpr std::string_view as = "$u20$as$u20$";
  if (!path.front().starts_with(open) || !contains(path.front(), as))
    return {{path, {function}}};

  // `<Type as Trait>` is written so only if it is in the module of one or the other.
  const Names type = legacyTypePath(path.front().substr(open.size()));
  const Names trait = legacyTypePath(path.front().substr(path.front().rfind(as) + as.size()));
  const Names derivedFor = type.empty() ? Names() : Names{type.back()};
  return {{type, {function}}, {trait, {function}}, {type, derivedFor}};
}

void skipDisambiguator(std::string_view& rest) {
  if (rest.starts_with('s'))
    rest.remove_prefix(std::min(rest.find('_'), rest.size() - 1) + 1);
}

/// The first path in the symbol is that of the function, or of the `impl` block around it.
std::vector<RustHome> v0Homes(std::string_view rest) {
  bool isMethod = false;
  while (rest.size() > 2 && contains("NIMX", rest.substr(0, 1))) {
    const bool isImpl = rest.starts_with('M') || rest.starts_with('X');
    rest.remove_prefix(rest.starts_with('N') ? 2 : 1);
    if (isImpl)
      skipDisambiguator(rest);
    isMethod |= isImpl;
  }
  if (!rest.starts_with('C'))
    return {};
  rest.remove_prefix(1);
  RustHome home;
  for (;;) {
    skipDisambiguator(rest);
    const std::optional<std::string_view> name = takeCounted(rest);
    if (!name || name->empty())
      break;
    home.path.push_back(*name);
  }
  if (!isMethod && home.path.size() > 1) {
    home.items = {home.path.back()};
    home.path.pop_back();
  }
  // The method's name and its type's come later.
  while (isMethod && !rest.empty())
    if (const std::optional<std::string_view> name = takeCounted(rest))
      home.items.push_back(*name);
    else
      rest.remove_prefix(1);
  return {home};
}

} // namespace

std::vector<RustHome> homesOf(std::string_view symbol) {
  if (symbol.starts_with("_ZN"))
    return legacyHomes(symbol.substr(3));
  return symbol.starts_with("_R") ? v0Homes(symbol.substr(2)) : std::vector<RustHome>();
}

} // namespace passtrace::recorder
