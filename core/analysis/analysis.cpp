#include "core/analysis/analysis.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/analysis/units.h"
#include "core/support/text.h"

namespace kl {
namespace {

// A cell that takes this much longer is no tie, however few or noisy its samples are.
constexpr double widest_tie = 2;

bool has(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

// A parameter is swept if it tells apart cells that the variant and the earlier parameters do not.
std::vector<std::string> find_swept(const Results& results, const Cells& cells) {
  std::vector<Values> params;
  std::vector<std::string> names;
  std::vector<std::size_t> classes;
  std::map<std::string_view, std::size_t> variants;
  for (const std::size_t index : cells) {
    const Cell& cell = results.cells[index];
    params.push_back(cell.params());
    for (const auto& [name, value] : params.back()) {
      if (!has(names, name)) names.push_back(name);
    }
    classes.push_back(variants.try_emplace(cell.variant, variants.size()).first->second);
  }

  std::vector<std::string> swept;
  std::size_t count = variants.size();
  for (const std::string& name : names) {
    std::map<std::pair<std::size_t, std::optional<double>>, std::size_t> finer;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      classes[i] = finer.try_emplace({classes[i], find_value(params[i], name)}, finer.size()).first->second;
    }
    if (std::exchange(count, finer.size()) < finer.size()) swept.push_back(name);
  }
  return swept;
}

void find_local_sizes(const std::vector<Step>& steps, std::vector<std::string>& names) {
  for (const Step& step : steps) {
    for (const Expression& extent : step.local) names.push_back(extent.text);
    find_local_sizes(step.steps, names);
  }
}

}  // namespace

Analysis::Analysis(const Results& results) : results_(&results), winners_(results.cells.size()) {
  for (const Device& device : results.devices) devices_.emplace(device.id, device);

  std::array<std::unordered_map<std::string, int>, facet_count> numbers;
  for (std::size_t index = 0; index < results.cells.size(); ++index) {
    const Cell& cell = results.cells[index];
    times_.push_back(estimate(cell));
    if (!devices_.contains(cell.device)) devices_[cell.device].id = cell.device;

    const auto [entry, added] = experiments_.try_emplace(cell.experiment);
    if (added) names_.push_back(cell.experiment);
    entry->second.cells.push_back(index);

    // In the order of the facets' bits.
    const std::array<std::string, facet_count> values{cell.device,
                                                      cell.variant,
                                                      to_string(cell.tuning),
                                                      cell.flags,
                                                      std::to_string(cell.compute_units.value_or(0)),
                                                      to_string(cell.problem)};
    Coordinates& place = coordinates_.emplace_back();
    for (std::size_t f = 0; f < facet_count; ++f) {
      place[f] = numbers[f].try_emplace(values[f], numbers[f].size()).first->second;
    }
  }

  std::vector<std::string> ids;
  ids.reserve(devices_.size());
  for (const auto& [id, device] : devices_) ids.push_back(id);
  colours_ = DeviceColours(std::move(ids));

  for (auto& [name, experiment] : experiments_) {
    experiment.swept = find_swept(results, experiment.cells);
    if (const Experiment* definition = results.find_experiment(name)) {
      for (const Variant& variant : definition->variants)
        find_local_sizes(variant.steps, experiment.automatic);
    }
    for (const Cells& problem : group(experiment.cells, facet::problem)) {
      const auto best = fastest(problem);
      for (const std::size_t index : problem) winners_[index] = best;
    }
  }
}

const Analysis::ExperimentIndex& Analysis::index_of(std::string_view experiment) const {
  static const ExperimentIndex none;
  const auto found = experiments_.find(experiment);
  return found == experiments_.end() ? none : found->second;
}

const Cells& Analysis::cells_of(std::string_view experiment) const {
  return index_of(experiment).cells;
}

const std::vector<std::string>& Analysis::swept(std::string_view experiment) const {
  return index_of(experiment).swept;
}

double Analysis::time_with_transfers(std::size_t index) const {
  const Cell& of = cell(index);
  return of.upload.time_ns + std::max(of.wall_ns, time(index).median) + of.download.time_ns;
}

Comparison Analysis::compare(std::size_t index, std::size_t baseline) const {
  const Cell& a = cell(index);
  const Cell& b = cell(baseline);
  constexpr Facets launch = facet::all & ~facet::flags;
  const bool same_code = a.experiment == b.experiment &&
                         coordinates(index, launch) == coordinates(baseline, launch) && a.build && b.build &&
                         !a.build->code_hash.empty() && a.build->code_hash == b.build->code_hash;
  return compare_times(time(index), time(baseline), same_code);
}

std::optional<std::size_t> Analysis::winner(std::size_t index) const {
  return winners_[index];
}

std::optional<std::size_t> Analysis::fastest(const Cells& cells) const {
  std::optional<std::size_t> best;
  for (const std::size_t index : cells) {
    if (sound(index) && (!best || time(index).median < time(*best).median)) best = index;
  }
  return best;
}

std::optional<Ranking> Analysis::rank(const Cells& cells) const {
  const auto best = fastest(cells);
  if (!best) return std::nullopt;
  Ranking ranking{*best};
  for (const std::size_t index : cells) {
    if (index != *best && sound(index) && !cell(index).dropped &&
        time(index).median < widest_tie * time(*best).median &&
        compare(index, *best).verdict != Verdict::slower) {
      ranking.ties.push_back(index);
    }
  }
  std::ranges::stable_sort(ranking.ties, {}, [this](std::size_t index) { return time(index).median; });
  return ranking;
}

Cells Analysis::fastest_by(const Cells& cells, Facets facets) const {
  Cells bests;
  for (const Cells& members : group(cells, facets)) {
    if (const auto best = fastest(members)) bests.push_back(*best);
  }
  std::ranges::stable_sort(bests, {}, [this](std::size_t index) { return time(index).median; });
  return bests;
}

Analysis::Coordinates Analysis::coordinates(std::size_t index, Facets facets) const {
  Coordinates place = coordinates_[index];
  for (std::size_t f = 0; f < facet_count; ++f) {
    if (!(facets >> f & 1)) place[f] = 0;
  }
  return place;
}

std::vector<Cells> Analysis::group(const Cells& cells, Facets facets) const {
  std::vector<Cells> groups;
  std::map<Coordinates, std::size_t> positions;
  for (const std::size_t index : cells) {
    const auto [entry, added] = positions.try_emplace(coordinates(index, facets), groups.size());
    if (added) groups.emplace_back();
    groups[entry->second].push_back(index);
  }
  return groups;
}

Cells Analysis::matching(const Cells& cells, std::size_t model, Facets facets) const {
  const Coordinates wanted = coordinates(model, facets);
  Cells found;
  for (const std::size_t index : cells) {
    if (coordinates(index, facets) == wanted) found.push_back(index);
  }
  return found;
}

Facets Analysis::varying(const Cells& cells) const {
  Facets facets = 0;
  for (const std::size_t index : cells) {
    for (std::size_t f = 0; f < facet_count; ++f) {
      if (coordinates_[index][f] != coordinates_[cells.front()][f]) facets |= 1U << f;
    }
  }
  return facets;
}

Cells Analysis::main_problem(std::string_view experiment) const {
  Cells chosen;
  std::pair<std::size_t, double> chosen_score;
  for (Cells& problem : group(cells_of(experiment), facet::problem)) {
    const Cells bests = fastest_by(problem, facet::device);
    const std::pair score(bests.size(), bests.empty() ? 0.0 : time(bests.back()).median);
    if (score >= chosen_score) {
      chosen = std::move(problem);
      chosen_score = score;
    }
  }
  return chosen;
}

std::string Analysis::value_label(std::string_view experiment, std::string_view parameter,
                                  double value) const {
  return value == 0 && has(index_of(experiment).automatic, parameter) ? "auto" : format_count(value);
}

std::string Analysis::label(std::size_t index, Facets facets, std::string_view separator) const {
  const Cell& of = cell(index);
  std::vector<std::string> parts;
  const auto add_values = [&](const Values& values, bool all) {
    std::vector<std::string> words;
    for (const auto& [name, value] : values) {
      if (all || has(swept(of.experiment), name))
        words.push_back(name + "=" + value_label(of.experiment, name, value));
    }
    if (!words.empty()) parts.push_back(join(words, " "));
  };

  if (facets & facet::device) parts.push_back(of.device);
  if (facets & facet::variant) parts.push_back(of.variant);
  if (facets & facet::problem) {
    add_values(of.problem, std::ranges::none_of(of.problem, [&](const auto& entry) {
                 return has(swept(of.experiment), entry.first);
               }));
  }
  if (facets & facet::tuning) add_values(of.tuning, false);
  if (facets & facet::units && of.compute_units) {
    parts.push_back(std::to_string(*of.compute_units) + (*of.compute_units == 1 ? " core" : " cores"));
  }
  if (facets & facet::flags) {
    parts.push_back(!of.flag_set.empty() ? of.flag_set : of.flags.empty() ? "default" : of.flags);
  }
  return join(parts, separator);
}

std::string_view correctness(const Cell& cell) {
  if (cell.status != Status::ok) return to_string(cell.status);
  return cell.check.against == Reference::none ? "unchecked" : "correct";
}

std::string describe_rate(const Cell& cell, double nanoseconds) {
  if (nanoseconds <= 0) return "";
  if (cell.flops.value_or(0) > 0) return format_flops(*cell.flops / nanoseconds * 1e9);
  if (cell.bytes.value_or(0) > 0) return format_bandwidth(*cell.bytes / nanoseconds * 1e9);
  return "";
}

}  // namespace kl
