#pragma once

#include <string_view>

namespace passtrace::view {

/// The built viewer/: one HTML page with its script and styles.
std::string_view viewerPage();

} // namespace passtrace::view
