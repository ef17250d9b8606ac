#include "gpu/decode/code_objects.h"

#include "gpu/markers/table_file.h"
#include "support/demangle.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

#include <algorithm>

namespace passtrace::gpu {
namespace fs = std::filesystem;
namespace {

/// The "gfx942" that follows `prefix` in some bytes, or empty.
std::string targetAfter(std::string_view bytes, std::string_view prefix) {
  const size_t found = bytes.find(fmt::format("{}gfx", prefix));
  if (found == std::string_view::npos)
    return "";
  bytes = bytes.substr(found + prefix.size(), sizeof "gfx1234" - 1);
  return std::string(bytes.substr(0, bytes.find_first_not_of("0123456789abcdef", 3)));
}

bool isSameKernel(std::string_view symbol, std::string_view name) {
  if (name.ends_with(".kd"))
    name.remove_suffix(3);
  return symbol == name || demangle(symbol) == name;
}

/// For a table that does not say: the length of a full address block tells, or else the target.
unsigned waveSizeOf(const MarkerTable& table) {
  for (const MarkerEntry& entry : table.entries)
    for (const unsigned size : {32, 64})
      if (entry.form == BlockForm::Full &&
          entry.payloadWords == addressPayloadWords(entry.access->space, entry.form, size))
        return size;
  return table.target.starts_with("gfx1") ? 32 : 64;
}

} // namespace

std::vector<CodeObject> readCodeObjects(const fs::path& folder, std::vector<Caveat>& caveats) {
  std::vector<fs::path> paths;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable))
    if (entry.path().extension() == ".out" && entry.is_regular_file(unreadable))
      paths.push_back(entry.path());
  std::ranges::sort(paths);

  std::vector<CodeObject> codeObjects;
  for (const fs::path& path : paths) {
    constexpr std::string_view infix = "code_object_id_";
    const std::string stem = path.stem();
    const size_t found = stem.rfind(infix);
    const auto id =
        parseUnsigned(found == std::string::npos ? "" : stem.substr(found + infix.size()));
    if (!id)
      continue;
    try {
      std::vector<MarkerTable> tables = readTables(path);
      MarkerTable table = tables.empty() ? MarkerTable() : std::move(tables[0]);
      if (table.target.empty())
        table.target = targetAfter(readFile(path), "amdhsa--");
      if (table.target.empty())
        table.target = targetAfter(stem, "");
      codeObjects.push_back({*id, std::move(table)});
    } catch (const Error& problem) {
      addCaveat(caveats, {"damaged_file", problem.what()});
    }
  }
  return codeObjects;
}

KernelCodebooks::KernelCodebooks(const std::vector<CodeObject>& codeObjects,
                                 const DispatchFiles& files, const std::string& target)
    : files_(files), target_(target), isTargetGiven_(!target.empty()) {
  const std::string family = files.generation == 0 ? "" : fmt::format("gfx{}", files.generation);
  for (const CodeObject& codeObject : codeObjects) {
    if (target_.empty() && codeObject.table.target.starts_with(family))
      target_ = codeObject.table.target;
    if (!codeObject.table.entries.empty())
      candidates_.push_back({codeObject});
  }
  if (target_.empty())
    target_ = family;
  for (const auto& [id, table] : files.tables)
    if (std::ranges::count(codeObjects, id, &CodeObject::id) == 0)
      candidates_.push_back({{id, table}, true});
}

bool KernelCodebooks::packsClocks() const {
  return std::ranges::any_of(candidates_, [](const Candidate& candidate) {
    return candidate.codeObject.table.clockBits != 0;
  });
}

std::optional<uint64_t> KernelCodebooks::codeObjectOf(const std::string& kernel) const {
  for (const CodeLine& line : files_.code)
    if (line.text.starts_with("; ") && isSameKernel(line.text.substr(2), kernel))
      return line.codeObject;
  // A kernel without a symbol is named by its code object and address: "22 / 0x1900".
  const size_t slash = kernel.find(" / 0x");
  const auto id = parseUnsigned(kernel.substr(0, slash == std::string::npos ? 0 : slash));
  return id == 0 ? std::nullopt : id;
}

KernelCodebooks::Candidate* KernelCodebooks::choose(const std::string& kernel) {
  const std::optional<uint64_t> id = codeObjectOf(kernel);
  // Several processes may each have left a code object with this id.
  const auto fit = [&](const Candidate& candidate) {
    const bool listsKernel =
        std::ranges::any_of(candidate.codeObject.table.entries, [&](const MarkerEntry& entry) {
          return entry.kind == EntryKind::Kernel && isSameKernel(entry.name, kernel);
        });
    return (candidate.codeObject.id == id ? 2 : 0) + (listsKernel ? 1 : 0);
  };
  const auto best = std::ranges::max_element(candidates_, {}, fit);
  if (best == candidates_.end())
    return &none_;
  return fit(*best) != 0 || (!id && candidates_.size() == 1) ? &*best : &none_;
}

const Codebook& KernelCodebooks::open(Candidate& candidate) {
  if (candidate.codebook != nullptr)
    return *candidate.codebook;
  MarkerTable table = candidate.codeObject.table;
  if (isTargetGiven_ || table.target.empty())
    table.target = target_;
  if (table.waveSize == 0)
    table.waveSize = waveSizeOf(table);
  for (const std::string& problem : table.problems)
    addCaveat(caveats_, {"bad_table", problem});
  if (candidate.isCopy && !files_.listsPayloads)
    addCaveat(caveats_,
              {"no_code_object",
               fmt::format("code object {} is not in the capture, so its markers come from "
                           "code.json, with waves of {} and no data payloads assumed",
                           candidate.codeObject.id, table.waveSize)});
  candidate.codebook = &codebooks_.emplace_back(candidate.codeObject.id, std::move(table));
  return *candidate.codebook;
}

const Codebook& KernelCodebooks::of(const std::string& kernel) {
  const Codebook*& codebook = byKernel_[kernel];
  if (codebook == nullptr)
    codebook = &open(*choose(kernel));
  return *codebook;
}

} // namespace passtrace::gpu
