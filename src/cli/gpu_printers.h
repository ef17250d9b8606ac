#pragma once

#include "gpu/report/dispatch.h"

namespace passtrace::cli {

/// `limit` is the most rows of each table.
void printDispatch(const gpu::Dispatch& dispatch, size_t limit);
void printRaces(const gpu::Dispatch& dispatch);

/// "tile.h:4:12", or the site's id where it has no location.
std::string placeOf(const gpu::Site& site);

/// For standard error: the explanation, and how often it applies.
std::string describeCaveat(const Caveat& caveat);

} // namespace passtrace::cli
