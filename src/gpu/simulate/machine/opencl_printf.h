#pragma once

#include <string>
#include <string_view>

namespace passtrace::gpu {

/// Each word of a new entry in printf's buffer, so that those which nothing wrote can be told.
constexpr std::string_view unwrittenWord = "\xb7\xc1\x3f\x9d";

/// The text of an entry that LLVM's printf binding laid out. `description` is the entry's
/// "COUNT:SIZE:...:FORMAT" in `llvm.printf.fmts`.
std::string formatOpenClEntry(std::string_view description, std::string_view arguments);

} // namespace passtrace::gpu
