#pragma once

// GitHub's Markdown, in which any text stays text.

#include <string>
#include <string_view>

namespace passtrace {

std::string codeSpan(std::string_view text);
/// With a blank line before it.
std::string codeBlock(std::string_view language, std::string_view text);

/// One line of prose. Words that could be markup go in code spans, as a backslash does not stop
/// GitHub from making links of `@name`, `#12` or `www.x.org`.
std::string markdownText(std::string_view text);

} // namespace passtrace
