#include "support/demangle.h"

#include <cstdlib>
#include <memory>

// <string.h> already declares basename, differently.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace passtrace {
namespace {

std::string demangleWith(std::string_view symbol, int options) {
  std::string name(symbol);
  const bool mangled = symbol.starts_with("_Z") || symbol.starts_with("_R");
  if (!mangled || symbol.find('\0') != std::string_view::npos)
    return name;
  const std::unique_ptr<char, void (*)(void*)> readable(
      cplus_demangle(name.c_str(), options | DMGL_AUTO), std::free);
  return readable ? std::string(readable.get()) : name;
}

} // namespace

std::string demangle(std::string_view symbol) {
  return demangleWith(symbol, DMGL_PARAMS | DMGL_ANSI);
}

std::string demangleName(std::string_view symbol) {
  return demangleWith(symbol, DMGL_NO_OPTS);
}

} // namespace passtrace
