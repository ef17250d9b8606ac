#include "analysis/lineage/rewrite_inference.h"

#include "analysis/lineage/copy_matching.h"
#include "format/checksum.h"
#include "ir/equality.h"
#include "support/text.h"

#include <algorithm>
#include <ranges>

namespace passtrace {
namespace {

using Line = Snapshot::Line;

bool vectorises(std::string_view pass) {
  return contains(pass, "Vectoriz") || contains(pass, "vectoriz");
}

uint64_t locationKey(const LineFacts& facts) {
  uint64_t key = 0;
  for (const uint64_t location : facts.locations)
    key = ir::mixHash(key, location);
  return key;
}

/// Each rule takes the lines that the ones before it left, the surest first.
class RewriteInference {
public:
  RewriteInference(Track& track, uint32_t version, NewLinks& links)
      : track_(track), version_(version), links_(links),
        before_(track.snapshot(track.versionAt(
            static_cast<Moment>(static_cast<uint32_t>(track.momentOf(version)) - 1)))),
        now_(track.snapshot(version)) {
    for (const Happening& happening : track.happeningsIn(version)) {
      const Line* old = before_->find(happening.life);
      const Line* line = now_->find(happening.life);
      if (happening.event == LineEvent::Added && line != nullptr)
        added_.push_back(line);
      else if (happening.event == LineEvent::Removed && old != nullptr)
        removed_.push_back(old);
      else if (happening.event == LineEvent::Changed && old != nullptr && line != nullptr)
        changed_.emplace_back(old, line);
    }
  }

  void run(InlinedCalls& inlined) {
    const std::string& pass = track_.authorOf(version_).pass;
    linkForwardingPhis();
    if (copiesCode(pass))
      linkCopies(pass, inlined);
    linkByUses();
    linkToRemovedAtSameLocation();
    linkToLookAlikes();
    linkToRemovedAtSamePlace();
    linkToUsers();
    for (const Line* line : unlinked())
      links_[line->life] = {{Relation::MadeFromNothing, Evidence::Inferred, Basis::Elimination}};
  }

private:
  std::vector<const Line*> unlinked() const {
    std::vector<const Line*> lines = added_;
    std::erase_if(lines, [&](const Line* line) { return links_.contains(line->life); });
    return lines;
  }

  bool isNew(uint32_t life) const { return now_->find(life) && !before_->find(life); }

  void link(const Line& line, const std::vector<const Line*>& olds, Relation relation, Basis basis) {
    std::vector<Life> lives;
    lives.reserve(olds.size());
    for (const Line* old : olds)
      lives.push_back({&track_, old->life});
    if (!lives.empty())
      links_[line.life] = linksTo(lives, relation, basis);
  }

  /// Keeps those for which `test` holds, if there are any.
  template <typename Test> static void prefer(std::vector<const Line*>& lines, Test test) {
    if (std::ranges::any_of(lines, test))
      std::erase_if(lines, std::not_fn(test));
  }

  static void preferAlike(std::vector<const Line*>& olds, const Line& line) {
    prefer(olds, [&](const Line* old) { return old->facts->opcode == line.facts->opcode; });
    prefer(olds, [&](const Line* old) { return old->facts->shape == line.facts->shape; });
  }

  /// A phi with one value, as LCSSA makes them, only passes that value on.
  void linkForwardingPhis() {
    for (const Line* line : unlinked()) {
      if (!line->facts->isPhi)
        continue;
      const auto operands = now_->operandsOf(*line);
      bool forwards = !operands.empty() && operands.size() % 2 == 0 && now_->find(operands[0]);
      for (size_t i = 0; forwards && i < operands.size(); i += 2)
        forwards = operands[i] == operands[0] && !now_->find(operands[i + 1]);
      if (forwards)
        links_[line->life] = linksTo({{&track_, operands[0]}}, Relation::Same, Basis::Uses);
    }
  }

  void linkCopies(std::string_view pass, InlinedCalls& inlined) {
    const std::vector<const Line*> lines = unlinked();
    if (lines.empty())
      return;
    std::vector<CopySource> sources;
    if (isInliner(pass)) {
      const Process& process = track_.set().process();
      const Moment moment = track_.momentOf(version_);
      const StepIndex step = process.changes[static_cast<size_t>(moment) - 1].step;
      for (const InlinedCalls::Callee& callee : inlined.madeAt(moment)) {
        Track* source = track_.set().trackOf(callee.unit);
        if (const uint32_t version = source->versionAt(process.steps[step].before); version != noVersion)
          sources.push_back({source, source->snapshot(version), true});
      }
    } else {
      sources.push_back({&track_, before_});
    }
    matchCopies(*now_, lines, sources, vectorises(pass), links_);
  }

  void linkByUses() {
    std::unordered_map<uint32_t, std::vector<const Line*>> replaced;
    for (const auto& [old, line] : changed_) {
      const auto oldOperands = before_->operandsOf(*old);
      const auto operands = now_->operandsOf(*line);
      // A pass may also swap operands.
      for (size_t i = 0; operands.size() == oldOperands.size() && i < operands.size(); ++i)
        if (const Line* gone = before_->find(oldOperands[i]);
            gone != nullptr && isNew(operands[i]) &&
            (old->facts->isPhi || std::ranges::count(operands, gone->life) == 0))
          replaced[operands[i]].push_back(gone);
    }
    for (const Line* line : unlinked()) {
      std::vector<const Line*>& olds = replaced[line->life];
      if (const uint64_t location = line->facts->location(); location != 0)
        std::erase_if(olds, [&](const Line* old) { return old->facts->location() != location; });
      preferAlike(olds, *line);
      const bool isCopy = !olds.empty() && now_->find(olds[0]->life) != nullptr &&
                          olds[0]->facts->shape == line->facts->shape;
      link(*line, olds, isCopy ? Relation::CopyOf : Relation::Replaces, Basis::Uses);
    }
  }

  void linkToRemovedAtSameLocation() {
    std::unordered_map<uint64_t, std::vector<const Line*>> byLocation;
    for (const Line* old : removed_)
      if (old->facts->location() != 0)
        byLocation[locationKey(*old->facts)].push_back(old);
    for (const Line* line : unlinked()) {
      std::vector<const Line*> olds = byLocation[locationKey(*line->facts)];
      // A macro gives many instructions one location.
      if (olds.size() > 1 && hasLinkedUser(*line))
        continue;
      prefer(olds, [&](const Line* old) { return nextSurvivor(*before_, *old) == nextSurvivor(*now_, *line); });
      preferAlike(olds, *line);
      const bool alike = !olds.empty() && olds[0]->facts->opcode == line->facts->opcode;
      link(*line, olds, alike ? Relation::Replaces : Relation::PartOf, Basis::Location);
    }
  }

  /// A single instruction that was made again elsewhere, with the same location or operands.
  void linkToLookAlikes() {
    const auto keyOf = [](const Snapshot& version, const Line& line) {
      uint64_t key = locationKey(*line.facts);
      if (key != 0)
        return ir::mixHash(key, line.facts->shape);
      for (const uint32_t operand : version.operandsOf(line))
        key = ir::mixHash(key, operand);
      const bool usesValue = std::ranges::any_of(version.operandsOf(line), [&](uint32_t life) { return version.find(life) != nullptr; });
      return usesValue ? ir::mixHash(key, line.facts->shape) : 0;
    };
    const std::vector<const Line*> lines = unlinked();
    std::unordered_map<uint64_t, std::vector<const Line*>> alike;
    for (const Line* line : lines)
      if (const uint64_t key = keyOf(*now_, *line); key != 0 && !isJump(*line))
        alike[key];
    if (alike.empty())
      return;
    for (const Line& old : before_->lines)
      if (const auto found = alike.find(keyOf(*before_, old)); found != alike.end())
        found->second.push_back(&old);
    for (const Line* line : lines) {
      std::vector<const Line*> olds = alike[keyOf(*now_, *line)];
      prefer(olds, [&](const Line* old) { return std::ranges::equal(before_->operandsOf(*old), now_->operandsOf(*line)); });
      prefer(olds, [&](const Line* old) { return now_->find(old->life) == nullptr; });
      link(*line, olds, Relation::CopyOf, line->facts->location() != 0 ? Basis::Location : Basis::Uses);
    }
  }

  /// Stores and branches have no uses to tell what they replaced.
  void linkToRemovedAtSamePlace() {
    std::map<std::pair<uint32_t, uint64_t>, std::vector<const Line*>> gone;
    for (const Line* old : removed_)
      gone[{nextSurvivor(*before_, *old), old->facts->opcode}].push_back(old);
    std::map<std::pair<uint32_t, uint64_t>, std::vector<const Line*>> come;
    for (const Line* line : added_)
      come[{nextSurvivor(*now_, *line), line->facts->opcode}].push_back(line);
    for (const auto& [place, lines] : come) {
      const std::vector<const Line*>& olds = gone[place];
      for (size_t i = 0; olds.size() == lines.size() && i < lines.size(); ++i)
        if (!links_.contains(lines[i]->life) && lines[i]->facts->location() == 0 && !lines[i]->facts->isPhi)
          link(*lines[i], {olds[i]}, Relation::Replaces, Basis::Order);
    }
  }

  /// An instruction that was made to feed a replacement is part of that replacement.
  void linkToUsers() {
    for (bool progress = true; std::exchange(progress, false);)
      for (const std::vector<const Line*> lines = unlinked(); const Line* line : std::views::reverse(lines)) {
        std::vector<Life> sources;
        bool isDoubtful = false;
        for (const Line* user : usersOf(*line))
          if (const auto found = links_.find(user->life); found != links_.end())
            for (const Link& link : found->second)
              if (link.from.track != nullptr && fitsLocation(*line, link.from)) {
                sources.push_back(link.from);
                isDoubtful |= link.evidence == Evidence::Candidate;
              }
        if (sources.empty())
          continue;
        std::vector<Link>& made = links_[line->life] = linksTo(sources, Relation::PartOf, Basis::Uses);
        if (isDoubtful)
          made[0].evidence = Evidence::Candidate;
        progress = true;
      }
  }

  bool fitsLocation(const Line& line, Life source) const {
    const Line* old = source.track == &track_ ? before_->find(source.index) : nullptr;
    return old != nullptr && (line.facts->location() == 0 || old->facts->location() == line.facts->location());
  }

  static bool isJump(const Line& line) {
    static const uint64_t branch = format::hashBytes("br");
    return line.facts->opcode == branch && line.facts->uses.size() == 1;
  }

  /// Its users among the new lines.
  const std::vector<const Line*>& usersOf(const Line& line) {
    if (users_.empty())
      for (const Line* user : added_)
        for (const uint32_t operand : now_->operandsOf(*user))
          users_[operand].push_back(user);
    return users_[line.life];
  }

  bool hasLinkedUser(const Line& line) {
    return std::ranges::any_of(usersOf(line), [&](const Line* user) { return links_.contains(user->life); });
  }

  /// The first line from this one on that both versions have.
  uint32_t nextSurvivor(const Snapshot& version, const Line& line) {
    const Snapshot& other = &version == now_.get() ? *before_ : *now_;
    std::vector<uint32_t>& table = survivors_[&version == now_.get() ? 1 : 0];
    if (table.empty()) {
      table.assign(version.lines.size() + 1, noLife);
      for (size_t i = version.lines.size(); i-- > 0;)
        table[i] = other.find(version.lines[i].life) != nullptr ? version.lines[i].life : table[i + 1];
    }
    return table[&line - version.lines.data()];
  }

  Track& track_;
  uint32_t version_;
  NewLinks& links_;
  std::shared_ptr<const Snapshot> before_;
  std::shared_ptr<const Snapshot> now_;
  std::vector<const Line*> added_;
  std::vector<const Line*> removed_;
  std::vector<std::pair<const Line*, const Line*>> changed_;
  std::unordered_map<uint32_t, std::vector<const Line*>> users_;
  std::array<std::vector<uint32_t>, 2> survivors_;
};

} // namespace

bool copiesCode(std::string_view pass) {
  constexpr std::array words{"nroll", "Unswitch", "LoopRotate", "JumpThreading", "CallSiteSplitting",
                             "LoopDistribute", "LoopVersioning", "Duplicat", "eeling", "ipelin"};
  return isInliner(pass) || vectorises(pass) ||
         std::ranges::any_of(words, [&](const char* word) { return contains(pass, word); });
}

void inferRewrites(Track& track, uint32_t version, InlinedCalls& inlined, NewLinks& links) {
  RewriteInference(track, version, links).run(inlined);
}

} // namespace passtrace
