#include "analysis/assembly/emission.h"

#include "model/assembly_store.h"

namespace passtrace {

std::vector<format::LinkRecord> linksOf(IrStore& store, const format::EmissionRecord& emission) {
  AssemblyStore& assembly = AssemblyStore::of(store);
  const std::optional<FunctionCode> code = assembly.codeOf(emission.assembly);
  const size_t count =
      std::min({emission.lines.size(), emission.gaps.size(), emission.sizes.size()});
  std::vector<format::LinkRecord> links;
  if (!code)
    return links;
  // The instruction that ends at `end`, which is the first to end after the line's start.
  size_t next = 0;
  uint64_t end = code->start;
  for (uint32_t index = 0;
       const AssemblyLine& line : assembly.assemblyOf(emission.assembly).lines) {
    for (; end <= line.offset && next < count; ++next)
      end += uint64_t{emission.gaps[next]} + emission.sizes[next];
    const format::LineRef to{emission.assembly, 1, index++};
    if (end <= line.offset || line.offset < end - emission.sizes[next - 1])
      links.push_back({.relation = Relation::MadeFromNothing, .to = to});
    else if (const LineId from = emission.lines[next - 1]; from != LineId::None)
      links.push_back(
          {Relation::EmittedFrom, to, {emission.machineCode, 0, static_cast<uint32_t>(from)}});
  }
  return links;
}

} // namespace passtrace
