#pragma once

#include <string>

namespace passtrace::view {

/// Starts $BROWSER, or the desktop's browser, and does not wait. False if there is none to start.
bool openInBrowser(const std::string& address);

} // namespace passtrace::view
