#include "capture/probes/portable/watch/watchers.h"

#include "capture/probes/portable/watch/lineage.h"

namespace passtrace::portable::watch {
namespace {

const Probe watchProbe(watchSubject, [](const Host& host, const Image& image, EntryHooks& hooks) {
  static recorder::IrWatcher* const origins = makeOriginWatcher();
  if (origins != nullptr) {
    recorder::irWatcher = origins;
    addInstructionHooks(image, hooks);
  } else if (recorder::settings().lineage && recorder::settings().keepIr) {
    recorder::irWatcher = &lineageWatcher();
    addInstructionLineageHooks(hooks);
  } else {
    return;
  }
  addOperationHooks(host, image, hooks);
});

} // namespace
} // namespace passtrace::portable::watch
