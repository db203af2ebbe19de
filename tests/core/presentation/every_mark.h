#pragma once

#include "tests/core/analysis/made_up.h"

namespace kl::test {

inline void leave_unchecked(Cell& cell, Gap gap, const std::string& detail = "") {
  cell.check = {.gap = gap, .detail = detail};
}

/// A cell of each mark. The first wins, although all those that cannot are quicker.
inline Results every_mark() {
  MadeUp run;
  run.add("builtin", 1000);
  run.add("g++", 2000, {.variant = "serial", .threading = Threading::serial}).check.is_reference = true;
  run.add("pocl", 3000).check.against = Reference::vote;
  leave_unchecked(run.add("nvidia", 4000), Gap::alone);
  leave_unchecked(run.add("builtin", 10, {.variant = "nothing"}), Gap::no_output);
  leave_unchecked(run.add("pocl", 20, {.variant = "nan"}), Gap::only_nan);
  leave_unchecked(run.add("builtin", 30, {.variant = "wild"}), Gap::alone);
  Cell& crashed =
      run.add("pocl", 0, {.variant = "wild", .message = "the worker crashed", .stage = Stage::launch});
  crashed.status = Status::crashed;
  crashed.samples_ns.clear();
  run.add("nvidia", 40, {.variant = "sloppy", .message = "'y' differs"}).status = Status::wrong;
  run.add("builtin", 900, {.tuning = {{"wg", 64}}, .dropped = true});
  return run.results;
}

}  // namespace kl::test
