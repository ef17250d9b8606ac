#include "view/gpu_answer.h"

#include "gpu/report/dispatch.h"
#include "support/error.h"

#include <algorithm>

namespace passtrace::view {

std::string gpuAnswer(const Recording& recording, const Process& process,
                      std::optional<SourceExtent> extent, std::set<std::string>& sources) {
  std::optional<gpu::Dispatch> loaded = gpu::loadDispatch(recording, process);
  if (!loaded)
    fail("process {} is not a GPU dispatch", process.index);
  gpu::Dispatch& dispatch = *loaded;
  std::map<std::string, std::set<uint64_t>> namedLines;
  const auto note = [&](const gpu::SourceLine& place) {
    namedLines[place.file].insert(place.line);
  };
  for (gpu::Site& site : dispatch.sites) {
    std::ranges::for_each(site.location, note);
    if (!extent)
      site.source.clear();
  }
  for (std::vector<gpu::HotSpot>* spots : {&dispatch.hotInstructions, &dispatch.hotLines})
    for (gpu::HotSpot& spot : *spots) {
      if (spot.location)
        note(*spot.location);
      if (!extent)
        spot.source.clear();
    }
  if (!extent)
    dispatch.sources.clear();
  for (auto& [file, text] : dispatch.sources) {
    sources.insert(file);
    if (extent == SourceExtent::NamedLines)
      text = keepLines(text, namedLines[file]);
  }
  return Json().value(dispatch).take();
}

} // namespace passtrace::view
