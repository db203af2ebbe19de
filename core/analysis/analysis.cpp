#include "core/analysis/analysis.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "core/model/doubts.h"
#include "core/support/names.h"

namespace kl {
namespace {

// A cell that takes this much longer is no tie, however few or noisy its samples are.
constexpr double widest_tie = 2;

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
    std::map<std::pair<std::size_t, std::optional<Exact>>, std::size_t> finer;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      classes[i] = finer.try_emplace({classes[i], find_exact(params[i], name)}, finer.size()).first->second;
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

std::optional<bool> code_changed(const Cell& before, const Cell& after) {
  if (!before.build || !after.build || before.build->code_hash.empty() || after.build->code_hash.empty())
    return std::nullopt;
  return before.build->code_hash != after.build->code_hash;
}

Analysis::Analysis(const Results& results)
    : results_(&results), doubts_(find_doubts(results.cells)), winners_(results.cells.size()) {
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

Mark Analysis::mark(std::size_t index) const {
  const Check& check = cell(index).check;
  if (cell(index).status != Status::ok) return Mark::failed;
  if (doubts_[index]) return Mark::doubtful;
  if (check.against == Reference::none) return Mark::unchecked;
  if (check.is_reference) return Mark::reference;
  return check.against == Reference::vote ? Mark::agrees : Mark::correct;
}

bool Analysis::sound(std::size_t index) const {
  return timed(index) && has_answer(cell(index)) && !doubts_[index];
}

Comparison Analysis::compare(std::size_t index, std::size_t baseline) const {
  const Cell& a = cell(index);
  const Cell& b = cell(baseline);
  constexpr Facets launch = facet::all & ~facet::flags;
  const bool same_launch =
      a.experiment == b.experiment && coordinates(index, launch) == coordinates(baseline, launch);
  Comparison comparison =
      compare_times(time(index), time(baseline), same_launch && code_changed(a, b) == false);
  const Verdict dropped_cell_leads = a.dropped ? Verdict::faster : Verdict::slower;
  if (a.dropped != b.dropped && comparison.verdict == dropped_cell_leads)
    comparison.verdict = Verdict::inconclusive;
  return comparison;
}

std::optional<std::size_t> Analysis::winner(std::size_t index) const {
  return winners_[index];
}

std::optional<std::size_t> Analysis::fastest(const Cells& cells) const {
  std::optional<std::size_t> best;
  // A cell whose check was too coarse may be wrong where its rivals are shown to be right.
  const auto standing = [this](std::size_t index) {
    return std::tuple(cell(index).check.gap == Gap::too_coarse, cell(index).dropped, time(index).median);
  };
  for (const std::size_t index : cells) {
    if (sound(index) && (!best || standing(index) < standing(*best))) best = index;
  }
  return best;
}

std::optional<Ranking> Analysis::rank(const Cells& cells) const {
  const auto best = fastest(cells);
  if (!best) return std::nullopt;
  Ranking ranking{*best};
  for (const std::size_t index : cells) {
    if (index != *best && sound(index) && !cell(index).dropped &&
        (cell(index).check.gap != Gap::too_coarse || cell(*best).check.gap == Gap::too_coarse) &&
        time(index).median < widest_tie * time(*best).median &&
        compare(index, *best).verdict != Verdict::slower) {
      ranking.ties.push_back(index);
    }
  }
  std::ranges::stable_sort(ranking.ties, {}, [this](std::size_t index) { return time(index).median; });
  return ranking;
}

Cells Analysis::best_first(Cells cells) const {
  std::ranges::stable_sort(cells, {}, [this](std::size_t index) {
    return std::tuple(!sound(index), !timed(index), cell(index).dropped, time(index).median);
  });
  return cells;
}

Cells Analysis::fastest_by(const Cells& cells, Facets facets) const {
  Cells bests;
  for (const Cells& members : group(cells, facets)) {
    if (const auto best = fastest(members)) bests.push_back(*best);
  }
  return best_first(std::move(bests));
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

bool Analysis::is_local_size(std::string_view experiment, std::string_view parameter) const {
  return has(index_of(experiment).automatic, parameter);
}

}  // namespace kl
