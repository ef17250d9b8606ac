#include "cli/gpu_printers.h"
#include "cli/output.h"
#include "cli/table.h"

#include <fmt/core.h>

namespace passtrace::cli {

void printRaces(const gpu::Dispatch& dispatch) {
  if (dispatch.races.empty())
    return;
  printLine();
  printLine(paint(Colour::Bold, "LDS races and reads of unwritten LDS"));
  Table table({{"kind", Table::Left},
               {"offset", Table::Right},
               {"memory", Table::Left, 40},
               {"wave", Table::Right},
               {"access", Table::Left},
               {"where", Table::Left, 40},
               {"source", Table::Left, 60}});
  for (const gpu::LdsRace& race : dispatch.races)
    for (const gpu::RacingAccess& access : race.accesses) {
      std::vector<std::string> cells(3);
      if (&access == &race.accesses.front())
        cells = {std::string(nameOf(race.kind)), std::to_string(race.offset), race.variable};
      cells.insert(cells.end(),
                   {std::to_string(access.wave), std::string(operationName(access.operation)),
                    access.location.empty()
                        ? "-"
                        : placeOf({.location = access.location, .column = access.column}),
                    access.source});
      table.addRow(std::move(cells));
    }
  table.print();
}

} // namespace passtrace::cli
