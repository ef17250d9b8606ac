#pragma once

// What the native and the portable probe do with an object that LLVM has just written.

#include "format/stream.h"

#include <functional>
#include <string>

namespace passtrace::probes {

/// Hosts wrap their output in streams that we cannot see through. Its file is the one that is open
/// for writing and has just its size; if there are several, the path is empty.
std::string findWrittenFile(uint64_t size);

/// Gives a function an assembly unit, whose one version the object will stand for.
UnitId createAssemblyUnit(format::Stream& stream, UnitId module, std::string_view name,
                          uint32_t instructions);

/// Either may be none.
struct EmittedUnits {
  UnitId function{};
  UnitId assembly{};
};

/// Records the size of the code in an ELF object, and of each function in it. Sizes are final only
/// there, after branches are relaxed. It keeps the code if any function has an assembly unit.
/// Returns false if the object is not ELF.
bool recordObject(format::Stream& stream, std::string_view object, UnitId module,
                  const std::function<EmittedUnits(std::string_view symbol)>& unitsOf);

} // namespace passtrace::probes
