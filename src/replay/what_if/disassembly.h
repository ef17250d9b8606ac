#pragma once

#include "replay/what_if/listings.h"

namespace passtrace {

/// Adds the functions of an object, a program or a shared library. Labels and symbols stand for
/// addresses, so that code that has only moved reads the same. Labels are written as in MIR, whose
/// diff knows that their numbers mean nothing.
void disassemble(const std::filesystem::path& object, Listings& listings);

} // namespace passtrace
