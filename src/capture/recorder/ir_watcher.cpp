#include "capture/recorder/ir_watcher.h"

namespace passtrace::recorder {

IrWatcher* irWatcher;

} // namespace passtrace::recorder
