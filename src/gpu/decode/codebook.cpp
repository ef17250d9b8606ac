#include "gpu/decode/codebook.h"

#include "support/error.h"

namespace passtrace::gpu {
namespace {

SiteKind kindOf(const MarkerEntry& entry) {
  if (entry.kind != EntryKind::Point)
    return entry.kind == EntryKind::Function ? SiteKind::Function : SiteKind::Scope;
  if (entry.access)
    return SiteKind::Access;
  if (entry.name == "barrier" || entry.name == "barrier_signal" || entry.name == "barrier_wait")
    return SiteKind::Barrier;
  return entry.name == "vmem_load" || entry.name == "vmem_store" ? SiteKind::MemoryGroup
                                                                 : SiteKind::Point;
}

} // namespace

Codebook::Codebook(uint64_t codeObject, MarkerTable table)
    : codeObject_(codeObject), table_(std::move(table)) {
  for (const MarkerEntry& entry : table_.entries) {
    if (entry.kind == EntryKind::Kernel)
      continue;
    Meaning meaning{&entry, entry.id, kindOf(entry), entry.payloadWords};
    if (entry.form != BlockForm::None && entry.access) {
      const uint32_t words = addressPayloadWords(entry.access->space, entry.form, table_.waveSize);
      if (entry.payloadWords == 0 || entry.payloadWords == words) {
        meaning.payloadWords = words;
        meaning.rules = rulesFor(table_.target, table_.waveSize, *entry.access, entry.instructions);
      }
    }
    if (meaning.payloadWords > mostPayloadWords)
      fail("marker {} of code object {} has {} payload words, and the limit is {}", entry.id,
           codeObject, meaning.payloadWords, mostPayloadWords);
    longestPayload_ = std::max(longestPayload_, meaning.payloadWords);
    meanings_.emplace(entry.id, std::move(meaning));
  }
  for (auto& [id, meaning] : meanings_)
    if (const Meaning* full = find(meaning.entry->fullId); full != nullptr && full->rules)
      meaning.siteId = full->entry->id;
}

const Meaning* Codebook::find(uint32_t id) const {
  const auto found = meanings_.find(id);
  return found == meanings_.end() ? nullptr : &found->second;
}

Marker Codebook::split(uint32_t word) const {
  const Marker packed = decodeMarker(word, table_.clockBits);
  if (table_.clockBits == 0 || isPlainExit(packed) || find(packed.id) != nullptr)
    return packed;
  return decodeMarker(word);
}

const Meaning* Codebook::meaningOf(const Marker& marker) const {
  return marker.id == 0 ? nullptr : find(marker.id);
}

} // namespace passtrace::gpu
