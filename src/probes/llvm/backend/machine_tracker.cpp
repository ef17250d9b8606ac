#include "probes/llvm/backend/machine_tracker.h"

#include "probes/llvm/backend/machine_instruction.h"
#include "probes/llvm/backend/machine_outline.h"

#include <bit>

namespace passtrace::llvm_probe {

using namespace llvm;

namespace {

constexpr uint32_t absent = UINT32_MAX;

bool isInstruction(MachinePart part) {
  return part == MachinePart::Instruction || part == MachinePart::BundleHead ||
         part == MachinePart::Bundled;
}

} // namespace

MachineTracker::History& MachineTracker::historyOf(const GlobalUnit& function) {
  History& history = histories_[&function];
  if (history.id == UnitId::None)
    history.id =
        module_.encoders().fragments.stream().defineUnit({.parent = module_.id(),
                                                          .kind = "machine function",
                                                          .name = function.name,
                                                          .level = Level::Mir,
                                                          .flags = format::UnitRecord::Symbol});
  return history;
}

void MachineTracker::release(const GlobalUnit& function) {
  if (const auto found = histories_.find(&function); found != histories_.end())
    found->second = {found->second.id, found->second.version};
}

uint32_t MachineTracker::findInPrevious(const History& history, uint64_t signature,
                                        uint32_t expected) {
  const std::vector<uint64_t>& previous = history.signatures;
  // Most edits replace, insert or remove one line, so the match is at hand.
  for (uint32_t i = expected; i < std::min<size_t>(expected + 2, previous.size()); ++i)
    if (previous[i] == signature)
      return i;
  const auto slotOf = [&](uint64_t wanted) -> uint32_t& {
    const size_t mask = previousLines_.size() - 1;
    size_t slot = (wanted >> 8) & mask;
    while (previousLines_[slot] != absent && previous[previousLines_[slot]] != wanted)
      slot = (slot + 1) & mask;
    return previousLines_[slot];
  };
  if (previousLines_.empty()) {
    previousLines_.assign(std::bit_ceil(2 * previous.size() + 1), absent);
    for (uint32_t i = 0; i < previous.size(); ++i)
      slotOf(previous[i]) = i;
  }
  return slotOf(signature);
}

void MachineTracker::encodeLine(MachineSightings::Place place) {
  text_.line.head = {};
  text_.line.arguments.clear();
  if (isInstruction(place.part))
    encodeMachineInstruction(text_, *static_cast<const MachineInstr*>(place.object), place.part);
  else
    encodeMachineOutline(text_, place);
}

void MachineTracker::capture(const GlobalUnit& function, const MachineFunction& code,
                             ModuleTracker::Blame blame) {
  History& history = historyOf(function);
  sightings_.takeSignatures(code);
  const std::vector<uint64_t>& signatures = sightings_.signatures;
  if (signatures == history.signatures)
    return;

  sightings_.takePlaces(code);
  text_.enter(code, history.id, module_.unnamedRevision());
  edits_.clear();
  hashes_.clear();
  previousLines_.clear();
  uint32_t expected = 0;
  uint32_t instructions = 0;
  for (size_t i = 0; i < signatures.size(); ++i) {
    instructions += isInstruction(sightings_.places[i].part) ? 1 : 0;
    uint32_t same = findInPrevious(history, signatures[i], expected);
    if (same == absent) {
      encodeLine(sightings_.places[i]);
      hashes_.push_back(text_.line.hash());
      if (expected >= history.hashes.size() || history.hashes[expected] != hashes_.back()) {
        edits_.add(text_.line.head, text_.line.arguments);
        continue;
      }
      same = expected;
    } else {
      hashes_.push_back(history.hashes[same]);
    }
    edits_.copy(same);
    expected = same + 1;
  }

  history.signatures = signatures;
  if (hashes_ == history.hashes)
    return;
  history.hashes = hashes_;
  const ChangeKind kind = blame == ModuleTracker::Blame::Nobody ? ChangeKind::Seen
                          : history.version == 0                ? ChangeKind::Created
                                                                : ChangeKind::Changed;
  module_.encoders().metadata.flush();
  module_.encoders().fragments.stream().writeVersion(
      {history.id, kind, ++history.version, instructions}, edits_.finish());
}

} // namespace passtrace::llvm_probe
