#pragma once

#include <string>
#include <string_view>

namespace passtrace {

/// A C++ or Rust symbol as people write it. Any other name comes back unchanged.
std::string demangle(std::string_view symbol);

/// The same without return type or parameters: `ns::f` for `_ZN2ns1fEi`.
std::string demangleName(std::string_view symbol);

} // namespace passtrace
