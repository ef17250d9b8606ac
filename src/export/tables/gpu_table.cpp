#include "export/tables/define.h"
#include "gpu/report/dispatch.h"

namespace passtrace::tables {
namespace {

struct SiteRow {
  std::string dispatch;
  std::string instruction;
  gpu::Site site;

  gpu::SourceLine place() const {
    return site.location.empty() ? gpu::SourceLine() : site.location[0];
  }
};

std::vector<SiteRow> siteRows(const Source& source) {
  std::vector<SiteRow> rows;
  if (std::optional<gpu::Dispatch> dispatch = gpu::loadDispatch(source.recording, source.process))
    for (gpu::Site& site : dispatch->sites)
      rows.push_back({dispatch->name,
                      site.instructions.empty() ? "" : gpu::describeInstructions(site.instructions),
                      std::move(site)});
  return rows;
}

} // namespace

Table gpuSitesTable() {
  using Row = SiteRow;
  return defineTable<Row>(
      "gpu_sites", siteRows,
      {PASSTRACE_FIELD("dispatch", Text, text(row.dispatch)),
       PASSTRACE_FIELD("site", Integer, integer(row.site.id)),
       PASSTRACE_FIELD("kind", Text, text(gpu::nameOf(row.site.kind))),
       PASSTRACE_FIELD("name", Text, text(row.site.name)),
       PASSTRACE_FIELD("unit", Text, text(row.site.function)),
       PASSTRACE_FIELD("file", Text, text(row.place().file)),
       PASSTRACE_FIELD("line", Integer, integerIf(row.place().line != 0, row.place().line)),
       PASSTRACE_FIELD("count", Integer, integer(row.site.count)),
       PASSTRACE_FIELD("time", Integer, integer(row.site.time, &gpu::ScopeTimeRecord::total)),
       PASSTRACE_FIELD("skew", Integer, integer(row.site.skew, &gpu::SkewRecord::total)),
       PASSTRACE_FIELD("conflict_cycles", Integer, integer(row.site.conflictCycles)),
       PASSTRACE_FIELD("lines_touched", Integer,
                       integer(row.site.lines, &gpu::CacheLines::touched)),
       PASSTRACE_FIELD("lines_ideal", Integer, integer(row.site.lines, &gpu::CacheLines::ideal)),
       PASSTRACE_FIELD("assumed", Flag, row.site.isAssumed),
       PASSTRACE_FIELD("instruction", Text, text(row.instruction))});
}

} // namespace passtrace::tables
