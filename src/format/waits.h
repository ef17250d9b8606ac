#pragma once

// How a recording holds the time that threads spent off the CPU, beside `StepEndRecord::waitedNs`.

#include <string_view>

namespace passtrace::format {

namespace property {
/// Present if waits were measured. Where it is not, a step's `waitedNs` of 0 means unknown.
constexpr std::string_view waits = "waits";
} // namespace property

namespace counter {
/// Nanoseconds that a thread waited in all. It is written as the thread ends.
constexpr std::string_view waited = "waited_ns";
/// With a phase's name appended, the same for that phase. It is left out if it is 0.
constexpr std::string_view waitedInPhase = "waited_ns in ";
} // namespace counter

} // namespace passtrace::format
