#pragma once

// The kinds of unit that tie a compile to its source, beside those of records.h.

#include <string_view>

namespace passtrace::format::unit_kind {

/// A variable or a call that the frontend evaluates.
constexpr std::string_view constant = "constant";
/// A concept, or a template whose constraints are checked.
constexpr std::string_view constraint = "concept";

// The rest are parts of another unit.

/// `PATH:LINE` of the `#include` or the use that made the frontend work on its parent.
constexpr std::string_view place = "from";
/// The symbol and the mangled return type of an instantiation that `extern template` would prevent.
constexpr std::string_view externSymbol = "symbol";
constexpr std::string_view externResult = "result";
/// The file that defines a Rust function, and its name with its type arguments.
constexpr std::string_view source = "source";
constexpr std::string_view instance = "instance";

} // namespace passtrace::format::unit_kind
