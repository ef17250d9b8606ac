#include "analysis/lineage/rewrite_inference.h"

#include "analysis/lineage/copy_matching.h"
#include "analysis/lineage/rewrite.h"
#include "ir/equality.h"
#include "support/text.h"

#include <algorithm>
#include <ranges>

namespace passtrace {
namespace {

bool vectorises(std::string_view pass) {
  return contains(pass, "Vectoriz") || contains(pass, "vectoriz");
}

/// Each rule takes the lines that the ones before it left, the surest first.
class RewriteInference {
public:
  RewriteInference(Track& track, uint32_t version, NewLinks& links)
      : track_(track), version_(version), pass_(track.authorOf(version).pass), links_(links),
        rewrite_(track, version), before_(rewrite_.before()), now_(rewrite_.now()) {}

  void run(InlinedCalls& inlined) {
    linkForwardingPhis();
    if (isInliner(pass_))
      linkInlined(inlined);
    else if (vectorises(pass_) ||
             (copiesCode(pass_) && !track_.set().links().hasCopiesAt(track_.level())))
      linkCopies();
    indexLocations();
    if (track_.level() == Level::Mir)
      linkByRegister();
    linkByUses();
    linkBranches();
    for (const std::vector<const Line*> lines = unlinked();
         const Line* line : std::views::reverse(lines))
      if (!line->facts->isJump && !linkToVectorised(*line) && !linkToUser(*line) &&
          !linkByLocation(*line))
        linkToSamePlace(*line);
    linkLookAlikes();
    for (const Line* line : unlinked())
      links_[line->life] = madeFromNothing();
  }

private:
  using Line = Snapshot::Line;
  using Lines = std::vector<const Line*>;

  Lines unlinked() const {
    Lines lines = rewrite_.added();
    std::erase_if(lines, [&](const Line* line) { return links_.contains(line->life); });
    return lines;
  }

  bool link(const Line& line, const Lines& olds, Relation relation, Basis basis,
            Evidence atBest = Evidence::Inferred) {
    std::vector<Life> lives;
    lives.reserve(olds.size());
    for (const Line* old : olds)
      lives.push_back({&track_, old->life});
    if (lives.empty())
      return false;
    Link& first = (links_[line.life] = linksTo(lives, relation, basis))[0];
    first.evidence = std::max(first.evidence, atBest);
    return true;
  }

  template <typename Test> static Lines select(Lines lines, Test test) {
    std::erase_if(lines, std::not_fn(test));
    return lines;
  }

  bool isGone(const Line* old) const { return now_.find(old->life) == nullptr; }

  /// A phi with one value, as LCSSA makes them, only passes that value on.
  void linkForwardingPhis() {
    for (const Line* line : unlinked()) {
      const auto operands = now_.operandsOf(*line);
      bool forwards = line->facts->isPhi && !operands.empty() && operands.size() % 2 == 0 &&
                      now_.find(operands[0]);
      for (size_t i = 0; forwards && i < operands.size(); i += 2)
        forwards = operands[i] == operands[0] && !now_.find(operands[i + 1]);
      if (forwards)
        links_[line->life] = linksTo({{&track_, operands[0]}}, Relation::Same, Basis::Uses);
    }
  }

  void linkInlined(InlinedCalls& inlined) {
    const Lines lines = unlinked();
    if (lines.empty())
      return;
    const Process& process = track_.set().process();
    const Moment start = process.steps[track_.changeOf(version_).step].before;
    std::vector<CopySource> sources;
    for (const InlinedCalls::Callee& callee : inlined.madeAt(track_.momentOf(version_))) {
      Track* source = track_.set().trackOf(callee.unit);
      sources.push_back({source, source->snapshot(source->versionAt(start)), true});
    }
    matchCopies(now_, lines, sources, CopyKind::Plain, links_);
  }

  void linkCopies() {
    const CopySource source{&track_, rewrite_.sharedBefore(), false, &rewrite_};
    matchCopies(now_, unlinked(), {&source, 1},
                vectorises(pass_) ? CopyKind::Vector : CopyKind::Plain, links_);
  }

  void indexLocations() {
    for (const Line* line : unlinked())
      if (line->facts->location() != 0)
        byLocation_[line->facts->inlinedLocation()];
    if (!byLocation_.empty())
      for (const Line& old : before_.lines)
        if (const auto found = byLocation_.find(old.facts->inlinedLocation());
            found != byLocation_.end())
          found->second.push_back(&old);
  }

  /// A virtual register keeps its number when the instruction that defines it is made again.
  void linkByRegister() {
    std::map<std::pair<uint32_t, uint64_t>, Lines> gone;
    for (const Line* old : rewrite_.removed())
      if (!old->facts->defines.empty())
        gone[{rewrite_.gapOf(*old), old->facts->defines[0]}].push_back(old);
    for (const Line* line : unlinked())
      if (!line->facts->defines.empty())
        link(*line, gone[{rewrite_.gapOf(*line), line->facts->defines[0]}], Relation::Replaces,
             Basis::Uses);
  }

  /// What used an old line now uses the new one.
  void linkByUses() {
    std::unordered_map<uint32_t, Lines> replaced;
    for (const auto& [old, user] : rewrite_.changed()) {
      const auto oldOperands = before_.operandsOf(*old);
      const auto operands = now_.operandsOf(*user);
      // A pass may also swap operands.
      for (size_t i = 0; operands.size() == oldOperands.size() && i < operands.size(); ++i)
        if (const Line* gone = before_.find(oldOperands[i]);
            gone != nullptr && rewrite_.isNew(operands[i]) &&
            (old->facts->isPhi || std::ranges::count(operands, gone->life) == 0))
          replaced[operands[i]].push_back(gone);
    }
    for (const Line* line : unlinked()) {
      const Lines olds = select(replaced[line->life], [&](const Line* old) {
        return std::ranges::count(now_.operandsOf(*line), old->life) == 0 &&
               (line->facts->location() == 0 || line->facts->location() == old->facts->location());
      });
      const auto isAlike = [&](const Line* old) {
        return old->facts->opcode == line->facts->opcode;
      };
      const auto isGoneToo = [&](const Line* old) { return isGone(old); };
      // Where nothing was recorded, a replacement by another kind of instruction needs its
      // location.
      const bool isSure = line->facts->location() != 0 || line->facts->isPhi || !track_.hasIds();
      if (!link(*line, select(select(olds, isAlike), isGoneToo), Relation::Replaces, Basis::Uses) &&
          !link(*line, select(olds, isGoneToo), Relation::Replaces, Basis::Uses,
                isSure ? Evidence::Inferred : Evidence::Candidate))
        link(*line,
             select(olds, [&](const Line* old) { return old->facts->shape == line->facts->shape; }),
             Relation::CopyOf, Basis::Uses);
    }
  }

  /// A new terminator that goes to some of the blocks that a removed one in its place went to.
  void linkBranches() {
    std::multimap<uint32_t, const Line*> gone;
    for (const Line* old : rewrite_.removed())
      if (old->facts->isBranch && !old->facts->isJump)
        gone.emplace(old->block, old);
    for (const Line* line : unlinked()) {
      const auto old = gone.find(line->block);
      if (!line->facts->isBranch || old == gone.end() ||
          line->facts->location() != old->second->facts->location())
        continue;
      const auto isShared = [&](uint32_t target) {
        return now_.find(target) == nullptr &&
               std::ranges::count(before_.operandsOf(*old->second), target) != 0;
      };
      if (std::ranges::any_of(now_.operandsOf(*line), isShared))
        link(*line, {old->second}, Relation::Replaces, Basis::Order);
    }
  }

  /// MLIR's vectorisers put their operations in the place of one, not always with its location.
  bool linkToVectorised(const Line& line) {
    if (track_.level() != Level::Mlir || !vectorises(pass_) || line.facts->location() == 0)
      return false;
    if (removedByGap_.empty())
      for (const Line* old : rewrite_.removed())
        removedByGap_[rewrite_.gapOf(*old)].push_back(old);
    const Lines& olds = removedByGap_[rewrite_.gapOf(line)];
    return olds.size() == 1 && link(line, olds, Relation::PartOf, Basis::Order);
  }

  /// A pass builds what an instruction needs just before that instruction, and with its location.
  bool linkToUser(const Line& line) {
    const auto users = rewrite_.usersOf(line);
    if (users.size() != 1 || line.facts->isPhi || users[0]->facts->isPhi || copiesCode(pass_) ||
        rewrite_.gapOf(line) != rewrite_.gapOf(*users[0]) ||
        users[0]->facts->location() != line.facts->location())
      return false;
    // With no location, the instruction may as well be a new form of one of the user's operands.
    const Evidence atBest = line.facts->location() == 0 ? Evidence::Candidate : Evidence::Inferred;
    if (const Line* old = before_.find(users[0]->life))
      return link(line, withRivals({old}, line), Relation::PartOf, Basis::Uses, atBest);
    const auto known = links_.find(users[0]->life);
    if (known == links_.end() || known->second[0].from.track != &track_ ||
        known->second[0].relation == Relation::Same)
      return false;
    Lines olds;
    for (const Link& each : known->second)
      if (const Line* old = before_.find(each.from.index);
          each.from.track == &track_ && old != nullptr &&
          old->facts->location() == line.facts->location())
        olds.push_back(old);
    return !olds.empty() && link(line, withRivals(olds, line), Relation::PartOf, Basis::Uses,
                                 std::max(atBest, known->second[0].evidence));
  }

  /// In a macro, the line may have been made for another at its location that went in this step.
  Lines withRivals(Lines olds, const Line& line) {
    for (const Line* old : byLocation_[line.facts->inlinedLocation()])
      if (isGone(old) && (old->facts->opcode == line.facts->opcode ||
                          rewrite_.gapOf(*old) == rewrite_.gapOf(line)))
        olds.push_back(old);
    std::ranges::stable_partition(
        olds, [&](const Line* old) { return old->facts->opcode == line.facts->opcode; });
    return olds;
  }

  /// A macro gives many instructions one location, and so does an expression.
  bool linkByLocation(const Line& line) {
    const Lines& all = byLocation_[line.facts->inlinedLocation()];
    const auto isAlike = [&](const Line* old) { return old->facts->opcode == line.facts->opcode; };
    const Lines gone =
        select(all, [&](const Line* old) { return isGone(old) && !old->facts->isJump; });
    const Lines near =
        select(gone, [&](const Line* old) { return rewrite_.gapOf(*old) == rewrite_.gapOf(line); });
    const Evidence atBest = all.size() == 1 ? Evidence::Inferred : Evidence::Candidate;
    if (vectorises(pass_))
      return line.facts->isVector &&
             (link(line, select(all, isAlike), Relation::Widens, Basis::Location) ||
              link(line, all, Relation::PartOf, Basis::Location));
    return link(line, select(near, isAlike), Relation::Replaces, Basis::Location) ||
           link(line, select(gone, isAlike), Relation::Replaces, Basis::Location, atBest) ||
           link(
               line,
               select(all, [&](const Line* old) { return old->facts->shape == line.facts->shape; }),
               Relation::CopyOf, Basis::Location, atBest) ||
           link(line, near, Relation::PartOf, Basis::Location) ||
           link(line, gone, Relation::PartOf, Basis::Location, atBest);
  }

  /// With no location, a store or a call has no uses to tell what it replaced.
  void linkToSamePlace(const Line& line) {
    if (line.facts->location() != 0 || line.facts->isPhi || line.facts->isBranch ||
        isInliner(pass_))
      return;
    if (byGap_.empty())
      for (const Line* old : rewrite_.removed())
        byGap_[{rewrite_.gapOf(*old), old->facts->opcode}].push_back(old);
    const bool hasNoUses = rewrite_.usersOf(line).empty();
    link(line, byGap_[{rewrite_.gapOf(line), line.facts->opcode}], Relation::Replaces, Basis::Order,
         hasNoUses ? Evidence::Inferred : Evidence::Candidate);
  }

  /// An instruction that was made again elsewhere, with the same operands.
  void linkLookAlikes() {
    const auto keyOf = [](const Snapshot& version, const Line& line) {
      uint64_t key = ir::mixHash(line.facts->shape, 0);
      bool usesValue = false;
      for (const uint32_t operand : version.operandsOf(line)) {
        key = ir::mixHash(key, operand);
        usesValue |= version.find(operand) != nullptr;
      }
      return usesValue ? key : 0;
    };
    const Lines lines = unlinked();
    std::unordered_map<uint64_t, Lines> alike;
    for (const Line* line : lines)
      if (const uint64_t key = keyOf(now_, *line); key != 0 && line->facts->location() == 0)
        alike[key];
    if (alike.empty())
      return;
    for (const Line& old : before_.lines)
      if (const auto found = alike.find(keyOf(before_, old)); found != alike.end())
        found->second.push_back(&old);
    for (const Line* line : lines)
      link(*line, alike[keyOf(now_, *line)], Relation::CopyOf, Basis::Uses, Evidence::Candidate);
  }

  Track& track_;
  uint32_t version_;
  std::string_view pass_;
  NewLinks& links_;
  const Rewrite rewrite_;
  const Snapshot& before_;
  const Snapshot& now_;
  /// Old lines, for the locations that unlinked new ones have.
  std::unordered_map<uint64_t, Lines> byLocation_;
  std::map<std::pair<uint32_t, uint64_t>, Lines> byGap_;
  std::unordered_map<uint32_t, Lines> removedByGap_;
};

} // namespace

bool copiesCode(std::string_view pass) {
  constexpr std::array words{
      "nroll",          "Unswitch",       "LoopRotate", "JumpThreading", "CallSiteSplitting",
      "LoopDistribute", "LoopVersioning", "Duplicat",   "eeling",        "ipelin"};
  return isInliner(pass) || vectorises(pass) ||
         std::ranges::any_of(words, [&](const char* word) { return contains(pass, word); });
}

void inferRewrites(Track& track, uint32_t version, InlinedCalls& inlined, NewLinks& links) {
  RewriteInference(track, version, links).run(inlined);
}

} // namespace passtrace
