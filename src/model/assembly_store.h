#pragma once

#include "format/lane_reader.h"
#include "format/records.h"
#include "model/disassembler.h"

#include <deque>
#include <mutex>
#include <unordered_map>

namespace passtrace {

class IrStore;

/// A function's bytes in its object.
struct FunctionCode {
  /// From the start of its section.
  uint64_t start = 0;
  std::string_view bytes;
  /// Of all the code, symbols and relocations of that object.
  uint64_t objectHash = 0;
};

struct Assembly {
  std::vector<AssemblyLine> lines;
  /// Why there are none, or empty.
  std::string problem;
};

/// The assembly units of a process. A recording holds only their bytes, which are disassembled when
/// they are first asked for. Threads may share it.
class AssemblyStore {
public:
  explicit AssemblyStore(const format::LaneReader& lane)
      : lane_(lane), unread_(lane.chunks().size()) {}

  static AssemblyStore& of(const IrStore& store);

  /// It needs no disassembler. Nothing if the compile stopped before it wrote the object.
  std::optional<FunctionCode> codeOf(UnitId unit);
  const Assembly& assemblyOf(UnitId unit);
  /// Throws the problem as an Error.
  const std::vector<AssemblyLine>& requireLines(UnitId unit);

  /// The edits that make the unit's version. They hold no text, which is `textOf` each line. A
  /// problem is one line, as a comment.
  std::string editsOf(UnitId unit);
  std::string textOf(UnitId unit, size_t line);

private:
  struct Object {
    explicit Object(std::string_view kept) : bytes(kept), disassembler(bytes) {}
    std::string bytes;
    Disassembler disassembler;
    /// Once the disassembler has failed, it is not run again.
    std::string problem;
  };
  struct Function {
    Object* object = nullptr;
    const ElfFile::Symbol* symbol = nullptr;
    FunctionCode code;
    std::optional<Assembly> assembly;
  };

  Function& find(UnitId unit);
  void readObjects(std::string_view records);

  const format::LaneReader& lane_;
  std::mutex lock_;
  /// Objects come last, so the lane is read from its end.
  size_t unread_;
  std::deque<Object> objects_;
  std::unordered_map<UnitId, Function> functions_;
};

} // namespace passtrace
