#pragma once

// One process's part of each row of a ranking.

#include "analysis/queries/cost.h"
#include "analysis/queries/source_files.h"
#include "support/key_numbers.h"

#include <deque>

namespace passtrace {

/// The frontend's rows, from `Header` to `Concept`, count their nested time, as that is what
/// removing one would save. The others count each moment once.
enum class RankBy : uint8_t {
  Pass,
  Unit,
  File,
  Phase,
  Header,
  Template,
  TemplateSet,
  Constant,
  Concept,
  /// Made from the rows of `Unit`, and so the only one that has no shares.
  Generic,
};

inline bool holdsNestedTime(RankBy by) {
  return by >= RankBy::Header && by <= RankBy::Concept;
}

struct Share {
  /// A file's is its path.
  std::string_view name;
  /// An index into `Shares::files`.
  uint32_t file = 0;
  bool isSymbol = false;
  Cost cost;
};

/// A part of a share.
struct ShareDetail {
  enum Kind : uint8_t {
    /// The line that asked for it.
    Place,
    /// The header that included it.
    Includer,
    /// A generic function with its type arguments.
    Instance,
  };
  Kind kind{};
  /// Indexes into `Shares::rows` and `Shares::texts`.
  uint32_t share = 0;
  uint32_t text = 0;
  uint64_t runs = 0;
  std::optional<uint64_t> time;
};

/// Its text lies in `storage`, or in the process that it was made from.
struct Shares {
  std::vector<Share> rows;
  std::vector<ShareDetail> details;
  std::vector<std::string_view> texts;
  /// The first stands for none.
  std::vector<FileName> files{1};
  std::deque<std::string> storage;
};

/// Adds up what has the same name.
class SharesBuilder {
public:
  uint32_t addFile(const Process& process, std::string_view written);
  uint32_t addRow(std::string_view name, uint32_t file = 0);
  Share& row(uint32_t index) { return shares_.rows[index]; }
  void addDetail(ShareDetail::Kind kind, uint32_t row, std::string_view text, const Cost& cost);
  std::string_view keep(std::string text) { return shares_.storage.emplace_back(std::move(text)); }
  Shares take() { return std::move(shares_); }

private:
  Shares shares_;
  KeyNumbers files_;
  KeyNumbers rows_;
  KeyNumbers texts_;
  KeyNumbers details_;
};

/// A number that differs for any two details that should not be added up.
inline uint64_t keyOfDetail(ShareDetail::Kind kind, uint32_t row, uint32_t text) {
  return uint64_t{row} << 34 | uint64_t{text} << 2 | kind;
}

/// Goes through a process's steps once, for any number of rankings.
class ShareMaker {
public:
  explicit ShareMaker(const Process& process);
  Shares sharesBy(RankBy by) const;

private:
  Shares byPass() const;
  Shares byUnit() const;
  Shares byFile() const;
  Shares byPhase() const;
  Cost costOfUnit(size_t unit) const;
  bool waitsOnlyForCpu(std::string_view phase) const;
  void chargeWithWholeProcess(Cost& cost) const;

  struct Growth {
    uint64_t added = 0;
    uint64_t removed = 0;
  };

  const Process& process_;
  SourceFiles sources_;
  bool waitsMeasured_;
  bool sizesKnown_ = true;
  bool nestsAcrossThreads_ = false;
  /// One past the frontend's last step.
  size_t frontendEnd_ = 0;
  std::vector<Tally> passTallies_;
  std::vector<Growth> passGrowth_;
  /// A part counts towards its owner.
  std::vector<Tally> unitTallies_;
  std::vector<Growth> unitGrowth_;
  std::vector<std::optional<uint64_t>> codeSizes_;
};

/// The rows for which `holdsNestedTime`, from the first `stepCount` steps.
Shares frontendShares(const Process& process, RankBy by, size_t stepCount);

} // namespace passtrace
