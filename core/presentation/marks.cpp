#include "core/presentation/marks.h"

#include <fmt/format.h>

#include "core/presentation/wording.h"

namespace kl {
namespace {

std::string explain_gap(const Check& check) {
  switch (check.gap) {
    case Gap::reference_failed:
      return fmt::format("Unchecked, because the reference failed: {}.", check.detail);
    case Gap::no_output:
      return "The launch changed no buffer, so there is no answer to check and its time means nothing.";
    case Gap::only_nan:
      return "The launch wrote only NaN, so there is no answer to check and its time means nothing.";
    case Gap::too_coarse:
      return fmt::format("Unchecked: {}.", check.detail);
    case Gap::none:
    case Gap::alone:
      break;
  }
  return "Unchecked: there is no reference, and no other driver or variant to compare it with.";
}

}  // namespace

std::string_view correctness(const Analysis& analysis, std::size_t index) {
  const Cell& cell = analysis.cell(index);
  switch (analysis.mark(index)) {
    case Mark::correct:
      return "correct";
    case Mark::reference:
      return "reference";
    case Mark::agrees:
      return "agrees";
    case Mark::doubtful:
      return "doubtful";
    case Mark::unchecked:
      if (cell.check.gap == Gap::no_output) return "no output";
      return cell.check.gap == Gap::only_nan ? "only NaN" : "unchecked";
    case Mark::failed:
      break;
  }
  return to_string(cell.status);
}

std::string explain_mark(const Analysis& analysis, std::size_t index) {
  const Check& check = analysis.cell(index).check;
  if (const auto fault = analysis.doubted_by(index)) {
    const bool crashed = analysis.cell(*fault).status == Status::crashed;
    return fmt::format("In doubt: the same kernel {} on {}, and no reference checks this cell.",
                       crashed ? "crashed" : "wrote outside a buffer",
                       cell_label(analysis, *fault, facet::device | facet::problem | facet::tuning));
  }
  switch (analysis.mark(index)) {
    case Mark::correct:
      return fmt::format("Matches {}.", check.reference);
    case Mark::reference:
      return "This is the reference: the other cells are checked against it.";
    case Mark::agrees:
      return fmt::format("The same answer comes from {}. No reference says that it is right.",
                         check.reference);
    case Mark::unchecked:
      return explain_gap(check);
    case Mark::doubtful:
    case Mark::failed:
      break;
  }
  return "";
}

}  // namespace kl
