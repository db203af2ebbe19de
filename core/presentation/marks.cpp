#include "core/presentation/marks.h"

#include <fmt/format.h>

#include <array>

#include "core/analysis/roofline.h"
#include "core/model/doubts.h"
#include "core/presentation/findings.h"
#include "core/presentation/wording.h"

namespace kl {
namespace {

std::string explain_gap(const Check& check) {
  switch (check.gap) {
    case Gap::reference_failed:
      return fmt::format("The reference failed, so nothing checks it: {}.", check.detail);
    case Gap::no_output:
      return "The launch changed no buffer, so there is no answer to check and its time means nothing.";
    case Gap::only_nan:
      return "The launch wrote only NaN, so there is no answer to check and its time means nothing.";
    case Gap::too_coarse:
      return fmt::format("The check proves nothing: {}.", check.detail);
    case Gap::none:
    case Gap::alone:
      break;
  }
  return "There is no reference, and no other driver or variant to compare it with.";
}

}  // namespace

std::string_view to_string(Mark mark) {
  static constexpr std::array names{"correct", "reference", "agrees", "unchecked", "doubtful", "failed"};
  return names.at(static_cast<std::size_t>(mark));
}

std::string_view correctness(const Analysis& analysis, std::size_t index) {
  const Cell& cell = analysis.cell(index);
  const Mark mark = analysis.mark(index);
  if (mark == Mark::failed) return to_string(cell.status);
  if (mark == Mark::unchecked && cell.check.gap == Gap::no_output) return "no output";
  if (mark == Mark::unchecked && cell.check.gap == Gap::only_nan) return "only NaN";
  return to_string(mark);
}

Entry mark_entry(const Analysis& analysis, std::size_t index) {
  const std::string word(correctness(analysis, index));
  const Status status = analysis.cell(index).status;
  switch (analysis.mark(index)) {
    case Mark::correct:
      return {"✓ " + word, Tone::good};
    case Mark::reference:
    case Mark::agrees:
      return {word, Tone::plain};
    case Mark::unchecked:
    case Mark::doubtful:
      return {word, Tone::warning};
    case Mark::failed:
      break;
  }
  if (status == Status::disputed) return {word, Tone::warning};
  return {word, is_failure(status) ? Tone::bad : Tone::muted};
}

std::string reference_name(const Check& check) {
  if (!check.reference.empty()) return check.reference;
  return check.against == Reference::vote ? "other drivers or variants" : "the expected data";
}

std::vector<std::string> cell_warnings(const Analysis& analysis, std::size_t index) {
  std::vector<std::string> warnings = analysis.cell(index).warnings;
  if (const auto excess = excess_rate(analysis, index)) {
    const bool cache_may_explain = excess->measured && excess->unit == Unit::bytes_per_second;
    warnings.push_back(fmt::format(
        "{} is beyond the {} that this device {}: {}the kernel does less than [work] counts, or the driver's "
        "timer is wrong.",
        format_value(excess->rate, excess->unit), format_value(excess->limit, excess->unit),
        excess->measured ? "was measured to reach" : "could reach at most",
        cache_may_explain ? "the data fits in a cache, " : ""));
  }
  return warnings;
}

std::string describe_fault(const Analysis& analysis, std::size_t index) {
  if (const Finding* finding = spoiling_finding(analysis.cell(index))) return "has " + name_finding(*finding);
  const bool crashed = analysis.cell(index).status == Status::crashed;
  return (crashed ? "crashed on " : "wrote outside a buffer on ") +
         cell_label(analysis, index, facet::device | facet::problem | facet::tuning);
}

std::string explain_mark(const Analysis& analysis, std::size_t index) {
  const Check& check = analysis.cell(index).check;
  if (const auto fault = analysis.doubted_by(index)) {
    if (const Finding* finding = spoiling_finding(analysis.cell(*fault)))
      return (*fault == index ? "In doubt. " : "In doubt, by other tuning values of the same kernel. ") +
             finding->message;
    return fmt::format("In doubt: the same kernel {}, and no reference checks this cell.",
                       describe_fault(analysis, *fault));
  }
  switch (analysis.mark(index)) {
    case Mark::correct:
      return fmt::format("Matches {}.", reference_name(check));
    case Mark::reference:
      return "This is the reference: the other cells are checked against it.";
    case Mark::agrees:
      return fmt::format("The same answer comes from {}. No reference says that it is right.",
                         reference_name(check));
    case Mark::unchecked:
      return explain_gap(check);
    case Mark::doubtful:
    case Mark::failed:
      break;
  }
  return "";
}

}  // namespace kl
