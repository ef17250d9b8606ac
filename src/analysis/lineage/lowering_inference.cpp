#include "analysis/lineage/lowering_inference.h"

#include "analysis/lineage/track_set.h"
#include "format/checksum.h"
#include "ir/align.h"
#include "ir/lexer.h"
#include "ir/lines.h"
#include "support/text.h"

#include <algorithm>
#include <cctype>

namespace passtrace {
namespace {

struct TextLine {
  uint32_t life = 0;
  std::string text;
};

std::vector<TextLine> linesWithRole(Track& track, uint32_t version, LineRole role) {
  const std::vector<uint32_t> lives = track.livesIn(version);
  const format::UnitLines& stored =
      track.set().store().linesAt(track.unitOf(version), track.momentOf(version));
  std::vector<uint32_t> indexes;
  for (uint32_t i = 0; i < stored.size(); ++i)
    if (stored.head(i).role == role)
      indexes.push_back(i);
  std::vector<TextLine> lines;
  for (IrLine& line :
       track.printer().printSome(track.unitOf(version), track.momentOf(version), indexes))
    lines.push_back({lives[line.index], std::move(line.text)});
  return lines;
}

bool emitsNothing(std::string_view opcode) {
  constexpr std::array starts{"CFI_",
                              "KILL",
                              "IMPLICIT_DEF",
                              "EH_LABEL",
                              "GC_LABEL",
                              "ANNOTATION_LABEL",
                              "BUNDLE",
                              "LIFETIME_",
                              "MEMBARRIER",
                              "PSEUDO_PROBE",
                              "FAKE_USE",
                              "SEH_",
                              "WAVE_BARRIER",
                              "SCHED_",
                              "IGLP_",
                              "SI_MASKED_UNREACHABLE",
                              "JUMP_TABLE_DEBUG_INFO",
                              "NOOP"};
  return std::ranges::any_of(starts, [&](const char* start) { return opcode.starts_with(start); });
}

/// The start that an opcode and its mnemonic share, unless the mnemonic is an alias.
uint64_t stemOf(std::string_view word) {
  std::string stem(word.substr(word.starts_with("TAILJMP") ? 4 : 0));
  std::ranges::transform(stem, stem.begin(),
                         [](unsigned char letter) { return std::tolower(letter); });
  const size_t prefix = stem.find('_') < 7 && stem[0] != 'j' ? stem.find('_') + 1 : 0;
  return format::hashBytes(std::string_view(stem).substr(
      0, stem.starts_with('j') && !stem.starts_with("jmp") ? 1 : prefix + 3));
}

/// By the life of its label: the name that LLVM IR gives a block.
std::unordered_map<uint32_t, std::string> blockNamesOf(Track& track, uint32_t version) {
  std::unordered_map<uint32_t, std::string> names;
  for (const auto& [life, text] : linesWithRole(track, version, LineRole::Label)) {
    const std::string_view line = trim(text);
    std::string_view name = ir::labelOf(line, track.level());
    if (track.level() == Level::Mir) {
      constexpr std::string_view unnamed = "%ir-block.";
      const size_t at = line.find(unnamed);
      const std::string_view suffix = ir::irNameSuffix({ir::TokenKind::Block, name});
      name = at != std::string_view::npos ? line.substr(at + unnamed.size())
                                          : suffix.substr(suffix.empty() ? 0 : 1);
      name = name.substr(0, at != std::string_view::npos ? name.find_first_of("),") : name.size());
    }
    names[life] = name;
  }
  return names;
}

/// `narrow` may take lines out of those that have the same location.
template <typename Narrow>
void linkByLocation(LoweringSource source, Track& track, Relation relation, NewLinks& links,
                    Narrow narrow) {
  const auto now = track.snapshot(0);
  const auto isLinked = [&](const Snapshot::Line& line) {
    return line.facts->location() == 0 || links.contains(line.life);
  };
  if (std::ranges::all_of(now->lines, isLinked))
    return;
  const auto before = source.track->snapshot(source.version);
  std::unordered_map<uint64_t, std::vector<const Snapshot::Line*>> byLocation;
  for (const Snapshot::Line& old : before->lines)
    byLocation[old.facts->inlinedLocation()].push_back(&old);
  for (const Snapshot::Line& line : now->lines) {
    if (isLinked(line))
      continue;
    std::vector<const Snapshot::Line*> olds = byLocation[line.facts->inlinedLocation()];
    const auto prefer = [&](auto test) {
      if (std::ranges::any_of(olds, test))
        std::erase_if(olds, std::not_fn(test));
    };
    narrow(line, prefer);
    std::vector<Life> lives;
    lives.reserve(olds.size());
    for (const Snapshot::Line* old : olds)
      lives.push_back({source.track, old->life});
    if (!lives.empty())
      links[line.life] = linksTo(lives, relation, Basis::Location);
  }
}

} // namespace

void inferEmission(LoweringSource source, Track& assembly, NewLinks& links) {
  std::vector<Life> olds;
  std::vector<uint64_t> oldStems;
  for (const auto& [life, text] :
       linesWithRole(*source.track, source.version, LineRole::Instruction))
    if (const std::string_view opcode = ir::opcodeOf(text, Level::Mir); !emitsNothing(opcode)) {
      olds.push_back({source.track, life});
      oldStems.push_back(stemOf(opcode));
    }
  std::vector<uint32_t> lives;
  std::vector<uint64_t> stems;
  for (const auto& [life, text] : linesWithRole(assembly, 0, LineRole::Instruction))
    if (const std::string_view opcode = ir::opcodeOf(text, Level::Asm); opcode.starts_with("nop")) {
      links.try_emplace(life, madeFromNothing());
    } else {
      lives.push_back(life);
      stems.push_back(stemOf(opcode));
    }

  std::vector<ir::Match> anchors;
  if (olds.size() != lives.size())
    anchors = ir::alignSequences(oldStems, stems);
  anchors.push_back({static_cast<uint32_t>(olds.size()), static_cast<uint32_t>(lives.size())});
  // Aliases leave gaps of one size on both sides, and pseudo-instructions of different sizes.
  ir::Match next;
  for (const ir::Match anchor : anchors) {
    const bool isEven = anchor.before - next.before == anchor.after - next.after;
    for (uint32_t i = next.after; i <= anchor.after && i < lives.size(); ++i) {
      const bool isPaired = isEven || i == anchor.after;
      const uint32_t first = isPaired ? anchor.before - (anchor.after - i) : next.before;
      const uint32_t end = isPaired ? first + 1 : anchor.before;
      if (first != end)
        links.try_emplace(lives[i], linksTo({olds.begin() + first, olds.begin() + end},
                                            Relation::EmittedFrom, Basis::Order));
    }
    next = {anchor.before + 1, anchor.after + 1};
  }
}

void inferSelection(LoweringSource source, Track& machineCode, NewLinks& links) {
  auto oldBlocks = blockNamesOf(*source.track, source.version);
  auto blocks = blockNamesOf(machineCode, 0);
  linkByLocation(
      source, machineCode, Relation::SelectedFrom, links,
      [&](const Snapshot::Line& line, auto prefer) {
        prefer(
            [&](const Snapshot::Line* old) { return oldBlocks[old->block] == blocks[line.block]; });
        prefer([&](const Snapshot::Line* old) { return old->facts->isPhi == line.facts->isPhi; });
        prefer([&](const Snapshot::Line* old) {
          return old->facts->likelySource == line.facts->likelySource;
        });
      });
}

/// Translation keeps the order of operations, and makes one instruction of nearly each.
void inferTranslation(LoweringSource source, Track& function, NewLinks& links) {
  const auto before = source.track->snapshot(source.version);
  const auto now = function.snapshot(0);
  const std::vector<ir::Match> pairs = ir::alignSequences(before->opcodes(), now->opcodes());
  const auto isPhi = [](const Snapshot::Line& line) { return line.facts->isPhi; };
  const bool isClose =
      10 * pairs.size() >= 9 * (now->lines.size() - std::ranges::count_if(now->lines, isPhi));
  for (const auto [oldPlace, place] : pairs) {
    const Snapshot::Line& old = before->lines[oldPlace];
    const Snapshot::Line& line = now->lines[place];
    const bool agree = std::ranges::count(old.facts->locations, line.facts->location()) != 0;
    if (agree || isClose)
      links.try_emplace(line.life, linksTo({{source.track, old.life}}, Relation::TranslatedFrom,
                                           agree ? Basis::Location : Basis::Order));
  }
  linkByLocation(
      source, function, Relation::TranslatedFrom, links,
      [](const Snapshot::Line& line, auto prefer) {
        prefer([&](const Snapshot::Line* old) { return old->facts->opcode == line.facts->opcode; });
      });
}

} // namespace passtrace
