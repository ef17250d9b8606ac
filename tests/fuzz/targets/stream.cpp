// A marker table, a zero byte, and one wave's records: each a word and a byte for its delay.

#include "fuzz/harness.h"
#include "gpu/decode/scopes.h"

#include <cstring>

namespace passtrace::fuzz {
namespace {

using namespace gpu;

DecodedWave decode(const Codebook& codebook, std::span<const TraceRecord> records, size_t batch,
                   bool mayLoseRecords) {
  WaveDecoder decoder(codebook, {.mayLoseRecords = mayLoseRecords, .keepsAddresses = true});
  for (size_t at = 0; at < records.size(); at += batch)
    decoder.add(records.subspan(at, std::min(batch, records.size() - at)));
  DecodedWave wave = std::move(decoder).finish();
  pairScopes(wave.events);
  const Losses& losses = wave.losses;
  require(wave.events.size() + wave.payloads.size() + losses.strayRecords + losses.cutPayloads +
                  losses.doubtful ==
              records.size(),
          "a record is neither shown nor counted as lost");
  return wave;
}

} // namespace

void runOn(std::string_view input, const std::filesystem::path& /*folder*/) {
  const std::string_view text = input.substr(0, input.find('\0'));
  MarkerTable table = parseTable(text);
  table.waveSize = table.waveSize == 0 ? 64 : table.waveSize;
  const Codebook codebook(1, std::move(table));

  std::vector<TraceRecord> records;
  TraceRecord record{};
  for (size_t at = text.size() + 1; at + sizeof record.value < input.size();
       at += sizeof record.value + 1) {
    std::memcpy(&record.value, &input[at], sizeof record.value);
    record.time += static_cast<uint8_t>(input[at + sizeof record.value]);
    records.push_back(record);
  }
  decode(codebook, records, 7, false);
  const DecodedWave atOnce = decode(codebook, records, input.size(), true);
  const DecodedWave inBatches = decode(codebook, records, 7, true);
  require(atOnce.payloads == inBatches.payloads && atOnce.events.size() == inBatches.events.size(),
          "the result depends on the size of the batches");
}

} // namespace passtrace::fuzz
