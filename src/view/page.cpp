#include "view/page.h"

asm(".pushsection .rodata\n"
    "passtraceViewerPage:\n"
    ".incbin \"" PASSTRACE_VIEWER_PAGE "\"\n"
    ".byte 0\n"
    ".popsection");

extern "C" [[gnu::visibility("hidden")]] const char passtraceViewerPage[];

namespace passtrace::view {

std::string_view viewerPage() {
  return passtraceViewerPage;
}

} // namespace passtrace::view
