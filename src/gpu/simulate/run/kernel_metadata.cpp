#include "gpu/simulate/run/kernel_metadata.h"

#include "support/text.h"
#include "support/text_file.h"

namespace passtrace::gpu {
namespace {

std::string readIfThere(const std::filesystem::path& path) {
  std::error_code absent;
  return is_regular_file(path, absent) ? readText(path) : "";
}

/// The number after the first of `keys` that is there, in JSON, MLIR or YAML.
std::optional<uint64_t> numberAfter(std::string_view text,
                                    std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys)
    for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
      std::string_view rest = text.substr(at + key.size());
      rest.remove_prefix(std::min(rest.find_first_not_of("\":= \t\r\n"), rest.size()));
      if (const auto number = parseUnsigned(rest.substr(0, rest.find_first_not_of("0123456789"))))
        return number;
    }
  return std::nullopt;
}

/// The `%name:` of each argument in the line that defines a function.
std::vector<std::string> namesInMlir(std::string_view text, const std::string& symbol) {
  const size_t start = text.find(fmt::format(" @{}(%", symbol));
  if (start == std::string_view::npos)
    return {};
  std::vector<std::string> names;
  for (const std::string_view item : split(text.substr(start, text.find('\n', start) - start), '%'))
    if (const size_t end = item.find_first_of(": \""); end != item.npos && item[end] == ':')
      names.emplace_back(item.substr(0, end));
  return names;
}

/// `text` is Triton's JSON file, its MLIR, or both. It may be empty.
KernelMetadata readTritonMetadata(const KernelModule& module, std::string_view text) {
  constexpr uint64_t mostLdsBytes = 160 << 10;
  KernelMetadata metadata{
      // Too much does no harm, but overruns are then found only as reads of unwritten LDS.
      .ldsBytes = numberAfter(text, {"\"shared\"", "ttg.shared"}).value_or(mostLdsBytes),
      .waveSize = static_cast<unsigned>(
          numberAfter(text, {"\"warp_size\"", "ttg.threads-per-warp"}).value_or(0)),
      .parameterNames = namesInMlir(text, module.symbol()),
      .readsPadding = true};
  if (const std::optional<uint64_t> size = module.largestBlock())
    metadata.block = {static_cast<uint32_t>(*size), 1, 1};
  for (const std::string kind : {"global", "profile"})
    metadata.hiddenBuffers.push_back(
        numberAfter(text, {kind + "_scratch_size", kind + "_scratch_memory_size"}).value_or(0));
  return metadata;
}

KernelMetadata readIreeMetadata(const KernelModule& module, std::string_view text) {
  // A dynamic shape comes as scalar arguments, and the grid depends on them.
  const bool isStatic = std::ranges::all_of(module.parameters(), [](const Parameter& parameter) {
    return parameter.kind == Parameter::Buffer;
  });
  return {.block = module.requiredBlock(),
          .grid = isStatic ? module.largestGrid() : std::nullopt,
          .waveSize = static_cast<unsigned>(
              numberAfter(text, {".wavefront_size", " subgroup_size ="}).value_or(0)),
          .readsPadding = true};
}

} // namespace

KernelMetadata readMetadata(const KernelModule& module, const RunRequest& request) {
  std::filesystem::path path = request.file;
  const std::string mlir = readIfThere(request.mlirFile);
  if (module.looksLikeTriton() || path.extension() == ".llir" || contains(mlir, "ttg.num-warps")) {
    const std::string json = readIfThere(path.replace_extension(".json"));
    return readTritonMetadata(module, json + mlir + readIfThere(path.replace_extension(".ttir")));
  }
  if (module.looksLikeIree())
    return readIreeMetadata(
        module, mlir + readIfThere(path.replace_extension().replace_extension(".rocmasm")));
  return {.block = module.requiredBlock()};
}

} // namespace passtrace::gpu
