#include "analysis/queries/generic_names.h"
#include "analysis/queries/totals.h"
#include "format/stream.h"
#include "support/error.h"
#include "support/files.h"

#include <gtest/gtest.h>

using namespace passtrace;

namespace {

/// A step of 100 ns that waits for 95, while a child on another thread runs for 90.
void writeWaitingParent(const std::filesystem::path& folder, bool finishes) {
  format::ProcessWriter file(folder, "test", 1000);
  format::Stream parent(file);
  format::Stream child(file);
  const PassId outer = parent.definePass({.name = "Outer"});
  const PassId inner = parent.definePass({.name = "Inner"});
  const format::StepRef step = parent.beginStep({.pass = outer});
  child.setTime(5);
  child.beginStep({.pass = inner, .parent = step});
  child.setTime(95);
  child.endStep();
  parent.setTime(100);
  parent.endStep({.waitedNs = 95});
  if (finishes)
    parent.write(format::ProcessEndRecord{});
}

TEST(Totals, AreReadWithoutTheSteps) {
  const TemporaryDirectory folder;
  writeWaitingParent(folder.path(), /*finishes=*/true);
  keepTotals(Recording(folder.path()));
  const Recording recording(folder.path());
  ProcessTotals totals(recording, 0);
  std::filesystem::remove(recording.file(0).path());
  const Shares passes = totals.sharesBy(RankBy::Pass);
  ASSERT_EQ(passes.rows.size(), 2U);
  EXPECT_EQ(passes.rows[0].cost.time, 5U);
  EXPECT_EQ(passes.rows[1].cost.time, 90U);
  EXPECT_THROW(totals.process(), Error);
}

TEST(Totals, AreNotKeptForAProcessThatDidNotFinish) {
  const TemporaryDirectory folder;
  writeWaitingParent(folder.path(), /*finishes=*/false);
  const uint64_t size = Recording(folder.path()).size();
  keepTotals(Recording(folder.path()));
  EXPECT_EQ(Recording(folder.path()).size(), size);
}

TEST(GenericNames, LoseOnlyTheirArguments) {
  for (const auto& [name, bare] : {
           std::pair("a::b<c<d>, e>::f<g>", "a::b<$>::f<$>"),
           std::pair("s<t>::operator<", "s<$>::operator<"),
           std::pair("operator<< <char>", "operator<< <$>"),
           std::pair("p<t>::operator->", "p<$>::operator->"),
           std::pair("<v::Vec<u8> as d::Drop>::drop", "<v::Vec<$> as d::Drop>::drop"),
           std::pair("m::<impl T for U<u8>>::f::<fn() -> u8>", "m::<impl T for U<$>>::f::<$>"),
       })
    EXPECT_EQ(withoutTypeArguments(name), bare);
}

} // namespace
