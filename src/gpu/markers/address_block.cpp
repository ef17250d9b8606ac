#include "gpu/markers/address_block.h"

#include "gpu/markers/table.h"

#include <bit>

namespace passtrace::gpu {
namespace {

uint32_t leadingWords(Space space) {
  return isBuffer(space) ? 5 : 2;
}

uint64_t joinWords(const uint32_t* lowThenHigh) {
  return lowThenHigh[0] | uint64_t{lowThenHigh[1]} << 32;
}

template <typename Lanes, typename ValueOf>
void fillActiveLanes(Lanes& lanes, uint64_t exec, ValueOf valueOf) {
  for (; exec; exec &= exec - 1) {
    const unsigned lane = std::countr_zero(exec);
    lanes[lane] = valueOf(lane);
  }
}

/// Reads one 32-bit value for each lane, and returns what follows.
template <typename Lanes>
const uint32_t* readSeries(Lanes& lanes, uint64_t exec, const uint32_t* words, BlockForm form,
                           unsigned waveSize) {
  if (form == BlockForm::Compact) {
    fillActiveLanes(lanes, exec, [&](unsigned lane) { return words[0] + lane * words[1]; });
    return words + 2;
  }
  fillActiveLanes(lanes, exec, [&](unsigned lane) { return words[lane]; });
  return words + waveSize;
}

} // namespace

uint32_t addressPayloadWords(Space space, BlockForm form, unsigned waveSize) {
  const uint32_t wordsPerLane = space == Space::Global || space == Space::StructBuffer ? 2 : 1;
  const uint32_t strides = space == Space::StructBuffer ? 2 : 1;
  return leadingWords(space) +
         (form == BlockForm::Compact ? wordsPerLane + strides : wordsPerLane * waveSize);
}

std::string addressBlockName(const Access& access, BlockForm form) {
  std::string name = form == BlockForm::Compact ? "addr_compact_" : "addr_trace_";
  if (access.space == Space::Permute)
    return name + (access.operation == Operation::Load ? "ds_bpermute" : "ds_permute");
  if (access.space != Space::Global)
    name.append(spaceName(access.space)).append("_");
  return name.append(operationName(access.operation));
}

std::optional<BlockKind> parseAddressBlockName(std::string_view name) {
  if (!name.starts_with("addr_"))
    return std::nullopt;
  const BlockForm form = name.starts_with("addr_trace_") ? BlockForm::Full : BlockForm::Compact;
  for (const Space space : allSpaces)
    for (const Operation operation : allOperations)
      if (const Access access{space, operation}; name == addressBlockName(access, form))
        return BlockKind{access, form};
  return std::nullopt;
}

std::optional<AddressBlock> decodeAddressBlock(const MarkerEntry& entry, unsigned waveSize,
                                               std::span<const uint32_t> payload) {
  if (entry.form == BlockForm::None || !entry.access || (waveSize != 32 && waveSize != 64))
    return std::nullopt;
  const Space space = entry.access->space;
  if (payload.size() != addressPayloadWords(space, entry.form, waveSize))
    return std::nullopt;

  std::optional<AddressBlock> result(std::in_place);
  AddressBlock& block = *result;
  block.exec = waveSize == 64 ? joinWords(payload.data()) : payload[0];
  if (isBuffer(space)) {
    block.descriptor = joinWords(&payload[2]);
    block.scalarOffset = payload[4];
  }

  const uint32_t* words = &payload[leadingWords(space)];
  if (space != Space::Global) {
    words = readSeries(block.addresses, block.exec, words, entry.form, waveSize);
    if (space == Space::StructBuffer)
      readSeries(block.indices, block.exec, words, entry.form, waveSize);
  } else if (entry.form == BlockForm::Compact) {
    const int64_t stride = static_cast<int32_t>(words[2]);
    fillActiveLanes(block.addresses, block.exec,
                    [&](unsigned lane) { return joinWords(words) + lane * stride; });
  } else {
    fillActiveLanes(block.addresses, block.exec,
                    [&](unsigned lane) { return joinWords(words + 2 * lane); });
  }
  return result;
}

} // namespace passtrace::gpu
