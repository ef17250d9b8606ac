#pragma once

#include "model/recording.h"

namespace passtrace::view {

std::string compareAnswer(const Recording& a, const Recording& b,
                          const std::function<bool(const std::string&)>& wantsUnit);

} // namespace passtrace::view
