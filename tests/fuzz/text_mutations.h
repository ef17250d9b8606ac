#pragma once

#include <string>

namespace passtrace::fuzz {

/// Drops, repeats or moves whole lines, or makes a number extreme. Changes of single bytes seldom
/// do either, and leave most text unreadable.
void mutateText(std::string& text, unsigned seed);

} // namespace passtrace::fuzz
