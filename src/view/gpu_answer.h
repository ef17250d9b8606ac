#pragma once

#include "view/catalog.h"
#include "view/sources.h"

namespace passtrace::view {

/// A dispatch carries its source in the recording. It has as much as `extent` says, or none, and
/// those files are added to `sources`.
std::string gpuAnswer(const Recording& recording, const Process& process,
                      std::optional<SourceExtent> extent, std::set<std::string>& sources);

/// The recording's dispatches, of which a saved page may hold only some.
std::string dispatchesAnswer(const Catalog& catalog,
                             const std::function<bool(size_t process)>& isHeld);

} // namespace passtrace::view
