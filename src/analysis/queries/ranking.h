#pragma once

#include "analysis/queries/shares.h"
#include "model/recording.h"
#include "support/json.h"

#include <mutex>

namespace passtrace {

enum class RankOrder : uint8_t {
  Time,
  Alloc,
  Growth,
  Self,
  Code,
  Added,
  Waited,
  Frontend,
  BackEnd
};

/// The names that `--by` and `--sort` take, in the order of the enumerations.
const std::vector<std::string>& rankByNames();
const std::vector<std::string>& rankOrderNames();

/// What rows are sorted by. Empty if it was not measured.
std::optional<int64_t> amountOf(const Cost& cost, RankOrder order);

/// A place or an instance, with its part of a row.
struct RankDetail {
  std::string name;
  uint64_t runs = 0;
  std::optional<uint64_t> time;
};

struct RankRow {
  RankBy by{};
  /// As the compiler writes it, and as people read it.
  std::string name;
  std::string displayName;
  /// Empty unless all of it lies in one file.
  std::string file;
  Cost cost;
  /// The lines that bring in a header or ask for a template, or a generic's instances. The
  /// costliest is first.
  std::vector<RankDetail> details;
  /// The header through which nearly all of this one's time comes, if any.
  std::string within;
};

struct Ranking {
  std::vector<RankRow> rows;
  /// The rows past the limit, and those that were folded.
  size_t hiddenCount = 0;
  Cost hidden;
  Cost total;
};

void writeJson(Json& json, const RankDetail& detail);
void writeJson(Json& json, const RankRow& row);

/// Whether to leave out a header that is `within` another, whose row already holds its time.
enum class Nested : uint8_t { Keep, Fold };

/// Sums processes as they are loaded. Several threads may add at once.
class Ranker {
public:
  /// With `file`, only what lies in files that match it is counted.
  explicit Ranker(RankBy by, std::optional<std::string> file = {})
      : by_(by), wantedFile_(std::move(file)) {}

  RankBy by() const { return by_; }
  void add(const Shares& shares);
  void add(const Process& process) { addToAll({this}, process); }
  /// Goes through the steps once for all of them.
  static void addToAll(std::initializer_list<Ranker*> rankers, const Process& process);

  /// Largest first. A limit of 0 keeps every row.
  Ranking rank(RankOrder order, size_t limit, Nested nested = Nested::Keep) const;
  /// The same for only the functions among the units that were added, or only the others.
  Ranking rankFunctions(size_t limit) const;
  Ranking rankModules(size_t limit) const;
  /// The same for the generic functions among the units that were added.
  Ranking rankGenerics(RankOrder order, size_t limit) const;
  /// The name that rows would give a file, which tells it from the others that were added.
  std::string nameOf(const FileName& file) const;

private:
  struct Entry {
    std::string name;
    Cost cost;
    /// An index into `files_`, or 0 for several.
    uint32_t file = 0;
    bool isSymbol = false;
    /// How early a phase comes in its pipeline, which breaks a tie. Other rows have 0.
    uint32_t place = UINT32_MAX;
  };

  /// With `wants`, the entries that it refuses are in no row and no sum.
  Ranking rankEntries(RankOrder order, size_t limit, Nested nested,
                      bool (*wants)(const Cost&) = nullptr) const;
  std::vector<uint32_t> addFiles(std::span<const FileName> files);
  /// By entry: the text of the header that it is within, or null.
  std::vector<const std::string*> findOuterHeaders() const;

  RankBy by_;
  std::optional<std::string> wantedFile_;
  std::mutex lock_;
  /// Each of these numbers the items of the list that follows it.
  KeyNumbers entryNumbers_;
  std::vector<Entry> entries_;
  KeyNumbers fileNumbers_;
  std::vector<FileName> files_{1};
  KeyNumbers textNumbers_;
  std::vector<std::string> texts_;
  KeyNumbers detailNumbers_;
  std::vector<ShareDetail> details_;
};

Ranking rank(const Recording& recording, RankBy by, RankOrder order, size_t limit);

} // namespace passtrace
