#include "core/presentation/sentences/search_sentences.h"

#include <fmt/format.h>

#include "core/formats/flag_catalogue.h"
#include "core/presentation/marks.h"
#include "core/presentation/wording.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

std::string against_start(const Analysis& analysis, const Winner& winner) {
  if (winner.cell == winner.start) return "That is the starting point: nothing that was tried is faster.";
  if (!analysis.sound(winner.start))
    return fmt::format("The starting point has no time to compare with ({}).",
                       correctness(analysis, winner.start));
  if (analysis.cell(winner.cell).dropped)
    return fmt::format("The starting point takes {}. Neither has been measured in full yet.",
                       format_time(analysis.time(winner.start).median));
  return "It " + describe_against(analysis.compare(winner.cell, winner.start), "the starting point") + ".";
}

std::string vouch(const Analysis& analysis, const Winner& winner) {
  const Check& check = analysis.cell(winner.cell).check;
  if (analysis.mark(winner.cell) == Mark::correct)
    return fmt::format("Its output matches {}.", reference_name(check));
  const bool is_held_to_start = winner.cell != winner.start && analysis.sound(winner.start) &&
                                (check.gap == Gap::none || check.gap == Gap::alone);
  return is_held_to_start ? "Its output agrees with the starting point's, which no reference checks."
                          : "No reference checks its output.";
}

}  // namespace

std::string describe_setting(const Analysis& analysis, std::size_t index) {
  const Cell& cell = analysis.cell(index);
  const Facets varying = analysis.varying(kernels_only(analysis, analysis.cells_of(cell.experiment)));
  std::vector<std::string> words{cell_label(analysis, index, varying & facet::variant)};
  words.reserve(cell.tuning.size() + 3);
  for (const auto& [name, value] : cell.tuning)
    words.push_back(fmt::format("{}={}", name, value_label(analysis, cell.experiment, name, value)));
  words.push_back(cell_label(analysis, index, facet::units));
  words.push_back(cell.flags);
  std::erase(words, "");
  return words.empty() ? "no flags" : join(words, " ");
}

std::string describe_winner(const Analysis& analysis, const Winner& winner) {
  const Cell& cell = analysis.cell(winner.cell);
  const bool has_sizes = (analysis.varying(analysis.cells_of(cell.experiment)) & facet::problem) != 0;
  const bool relaxes = flag_traits(cell.flags, false).fast_maths &&
                       !flag_traits(analysis.cell(winner.start).flags, false).fast_maths;
  const std::size_t count = winner.tried.size();
  return fmt::format("On {}{}, the best of {} {} is {}, at {}. {} {}{}", cell.device,
                     has_sizes ? " at " + cell_label(analysis, winner.cell, facet::problem) : "",
                     format_count(count), count == 1 ? "try" : "tries",
                     describe_setting(analysis, winner.cell), describe(analysis.time(winner.cell)),
                     against_start(analysis, winner), vouch(analysis, winner),
                     relaxes ? fmt::format(" It uses fast maths, with a worst error of {}.",
                                           format_value(cell.check.max_absolute(), Unit::none))
                             : "");
}

std::string describe_compromise(const Analysis& analysis, const Compromise& compromise) {
  const std::size_t first = compromise.cells.front();
  const bool has_sizes =
      (analysis.varying(analysis.cells_of(analysis.cell(first).experiment)) & facet::problem) != 0;
  const std::string at = has_sizes ? " at " + cell_label(analysis, first, facet::problem) : "";
  if (compromise.worst_slowdown <= 1)
    return fmt::format("One setting is the best on every device{}: {}.", at,
                       describe_setting(analysis, first));
  return fmt::format(
      "The best single setting for all devices{} is {}: at worst it takes {} the best time, on {}.", at,
      describe_setting(analysis, first), format_ratio(compromise.worst_slowdown),
      analysis.cell(compromise.worst_cell).device);
}

}  // namespace kl
