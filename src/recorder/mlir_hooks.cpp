#include "recorder/mlir_hooks.h"

namespace passtrace::recorder {

const MlirProbe* builtInMlirProbe;

} // namespace passtrace::recorder
