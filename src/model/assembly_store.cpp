#include "model/assembly_store.h"

#include "format/code_records.h"
#include "model/ir_chunks.h"
#include "model/ir_store.h"
#include "support/error.h"

namespace passtrace {

AssemblyStore& AssemblyStore::of(const IrStore& store) {
  return store.chunks()->assembly();
}

void AssemblyStore::readObjects(std::string_view records) {
  format::RecordReader reader(records);
  for (format::RawRecord raw; reader.next(raw);) {
    if (!raw.is<format::ObjectRecord>())
      continue;
    const auto record = raw.as<format::ObjectRecord>();
    Object& object = objects_.emplace_back(record.bytes);
    const uint64_t hash = format::hashBytes(record.bytes);
    for (size_t i = 0; i < std::min(record.units.size(), record.symbols.size()); ++i) {
      const ElfFile::Symbol& symbol = object.disassembler.symbol(record.symbols[i]);
      functions_.try_emplace(
          record.units[i],
          Function{&object, &symbol, {symbol.value, object.disassembler.bytesOf(symbol), hash}});
    }
  }
}

AssemblyStore::Function& AssemblyStore::find(UnitId unit) {
  for (std::string buffer; !functions_.contains(unit) && unread_ != 0;)
    try {
      readObjects(lane_.read(lane_.chunks()[--unread_], buffer).value_or(""));
    } catch (const std::runtime_error&) {
      continue; // The functions of a damaged object have no code.
    }
  return functions_[unit];
}

std::optional<FunctionCode> AssemblyStore::codeOf(UnitId unit) {
  const std::scoped_lock guard(lock_);
  const Function& function = find(unit);
  return function.object != nullptr ? std::optional(function.code) : std::nullopt;
}

const Assembly& AssemblyStore::assemblyOf(UnitId unit) {
  const std::scoped_lock guard(lock_);
  Function& function = find(unit);
  if (function.assembly)
    return *function.assembly;
  Assembly& assembly = function.assembly.emplace();
  if (function.object == nullptr) {
    assembly.problem = "the recording has no code for this function: no object with its symbol "
                       "was written, or it was lost or left out";
    return assembly;
  }
  try {
    if (function.object->problem.empty())
      assembly.lines = function.object->disassembler.linesOf(*function.symbol);
  } catch (const Error& problem) {
    function.object->problem = problem.what();
  }
  assembly.problem = function.object->problem;
  return assembly;
}

const std::vector<AssemblyLine>& AssemblyStore::requireLines(UnitId unit) {
  const Assembly& assembly = assemblyOf(unit);
  if (!assembly.problem.empty())
    throw Error(assembly.problem);
  return assembly.lines;
}

std::string AssemblyStore::editsOf(UnitId unit) {
  // A line with no pattern would print nothing.
  constexpr auto anyPattern = static_cast<FragmentId>(UINT32_MAX);
  const Assembly& assembly = assemblyOf(unit);
  format::EditWriter edits;
  for (size_t i = 0; i < assembly.lines.size(); ++i)
    edits.add({.role = LineRole::Instruction, .pattern = anyPattern});
  if (!assembly.problem.empty())
    edits.add({.pattern = anyPattern});
  return std::string(edits.finish());
}

std::string AssemblyStore::textOf(UnitId unit, size_t line) {
  const Assembly& assembly = assemblyOf(unit);
  return line < assembly.lines.size() ? assembly.lines[line].text : "; " + assembly.problem;
}

} // namespace passtrace
