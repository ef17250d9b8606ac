#pragma once

#include "model/recording.h"

namespace passtrace::view {

std::string reportAnswer(const Recording& recording);

} // namespace passtrace::view
