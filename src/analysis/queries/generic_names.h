#pragma once

#include <string>
#include <string_view>

namespace passtrace {

/// `std::vector<$>::push_back` for `std::vector<int>::push_back`, in C++ or Rust.
std::string withoutTypeArguments(std::string_view name);

/// Rust's legacy mangling names the definition, and has a hash in place of the arguments.
bool hidesTypeArguments(std::string_view symbol);

struct GenericName {
  /// What all copies of a function have in common.
  std::string definition;
  /// This copy with its type arguments. Empty if the symbol shows none.
  std::string instance;
};

GenericName genericNameOf(std::string_view symbol);

} // namespace passtrace
