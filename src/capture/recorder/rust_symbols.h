#pragma once

#include <string_view>
#include <vector>

namespace passtrace::recorder {

/// Where a Rust symbol says that its function may be defined.
struct RustHome {
  /// The crate, and then modules. Types and functions may follow.
  std::vector<std::string_view> path;
  /// The file must define one of these.
  std::vector<std::string_view> items;
};

/// The likeliest first. It takes both the legacy mangling and v0.
std::vector<RustHome> homesOf(std::string_view symbol);

} // namespace passtrace::recorder
