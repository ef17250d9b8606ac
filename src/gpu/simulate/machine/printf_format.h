#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace passtrace::gpu {

enum class PrintfArgument { Value, String, VectorOfThree };

/// Gives the bytes of the next argument, or none if there are no more. A string is passed by value.
using NextArgument = std::function<std::string_view(PrintfArgument kind)>;

/// C's printf, with OpenCL's vectors. A conversion that is unknown or lacks its argument is copied.
std::string formatPrintf(std::string_view format, const NextArgument& next);

} // namespace passtrace::gpu
