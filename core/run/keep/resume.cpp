#include "core/run/keep/resume.h"

#include <algorithm>
#include <set>

#include "core/formats/experiment_file.h"
#include "core/run/launch/headers.h"
#include "core/support/names.h"
#include "core/support/paths.h"

namespace kl {
namespace {

/// All of an experiment but its headers that decides the outcome of this variant's cells. What only chooses
/// among cells is left out.
std::string essence(Experiment experiment, const std::string& variant) {
  experiment.flags.clear();
  experiment.assumptions.clear();
  experiment.title = experiment.description = "";
  const Measure& measure = experiment.measure;
  experiment.measure = {measure.budget_seconds, measure.precision, measure.launch_costs};
  std::erase_if(experiment.variants, [&](const Variant& other) { return other.name != variant; });
  for (Baseline& baseline : experiment.baselines) baseline.timed = true;
  for (auto* parameters : {&experiment.problem, &experiment.tuning}) {
    for (Parameter& parameter : *parameters) parameter.values.clear();
  }
  std::string contents;
  for (Fill* fill : experiment.file_fills()) {
    const std::string file = std::exchange(fill->file, "data");
    contents += experiment.data.contains(file) ? experiment.data.at(file) : experiment.large_data[file].hash;
  }
  return without_home(to_toml(experiment)) + contents;
}

/// Whether a build with these flags would see the text that it saw before.
bool has_same_text(const Session& session, const Experiment& now, const Experiment& before,
                   const std::string& flags) try {
  std::set<std::string> known;
  for (const std::string& key : before.unread) known.insert(without_home(key));
  for (const auto& [key, text] : before.files) {
    const std::optional<std::string> present = text_of(session, now, key);
    if (!present || without_home(*present) != without_home(text)) return false;
    known.insert(without_home(key));
  }
  // A header that is new may hide another, or change what __has_include says.
  for (const std::string& source : main_sources(now)) {
    if (!before.files.contains(without_home(source)) && !before.files.contains(source)) continue;
    protocol::BuildRequest request = source_request(now, source, flags);
    offer_headers(session, now, request);
    for (const auto& header : request.headers) {
      if (!known.contains(without_home(header.first))) return false;
    }
  }
  return true;
} catch (const Error&) {
  return false;
}

template <class Item, class Key>
void add_others(std::vector<Item>& items, const std::vector<Item>& others, std::string Key::* key) {
  for (const Item& other : others) {
    const auto is_it = [&](const Item& item) { return without_home(item.*key) == without_home(other.*key); };
    if (std::ranges::none_of(items, is_it)) items.push_back(other);
  }
}

/// Widens the experiment to describe cells of `before` too.
void widen(Experiment& now, const Experiment& before) {
  now.files.insert(before.files.begin(), before.files.end());
  now.places.insert(before.places.begin(), before.places.end());
  now.unread = before.unread;
  add_others(now.variants, before.variants, &Variant::name);
  add_others(now.flags, before.flags, &FlagSet::name);
  for (const Baseline& baseline : before.baselines)
    find_named(now.baselines, baseline.name)->timed |= baseline.timed;
  for (const auto list : {&Experiment::problem, &Experiment::tuning}) {
    for (const Parameter& parameter : before.*list)
      add_others(find_named(now.*list, parameter.name)->values, parameter.values, &Expression::text);
  }
}

class Resumption {
public:
  Resumption(const Session& session, const Results& planned, const Results& old)
      : session_(session), planned_(planned), old_(old) {}

  /// Whether nothing that decided the cell's outcome has changed.
  bool still_holds(const Cell& cell) {
    const Device* device = planned_.find_device(cell.device);
    if (device != nullptr && !is_same_device(*device)) return false;
    const double longest_ns = std::max(cell.first_launch_ns, cell.build ? cell.build->time_ns : 0);
    const bool at_the_limit = cell.status == Status::timeout || longest_ns > planned_.timeout_seconds * 1e9;
    const Experiment* now = planned_.find_experiment(cell.experiment);
    const Experiment* before = old_.find_experiment(cell.experiment);
    if (at_the_limit && old_.timeout_seconds != planned_.timeout_seconds) return false;
    if (now == nullptr || before == nullptr) return before != nullptr;
    const auto [entry, is_new] = unchanged_.try_emplace({cell.experiment, cell.variant, cell.flags});
    if (!is_new) return entry->second;
    const std::string variant = find_named(now->variants, cell.variant) != nullptr ? cell.variant : "";
    return entry->second = essence(*now, variant) == essence(*before, variant) &&
                           has_same_text(session_, *now, *before, cell.is_baseline() ? "" : cell.flags);
  }

  bool is_same_device(const Device& device) const {
    const Device* before = old_.find_device(device.id);
    return before != nullptr && std::tie(before->name, before->driver_version, before->machine) ==
                                    std::tie(device.name, device.driver_version, device.machine);
  }

private:
  const Session& session_;
  const Results& planned_;
  const Results& old_;
  std::map<std::array<std::string, 3>, bool> unchanged_;
};

/// Whether running the cell again could tell no more. A search may now get further, a lost connection says
/// nothing, a reference may now run, and without its outputs a cell cannot be compared with new ones.
bool is_settled(const Cell& cell) {
  return cell.status != Status::skipped && cell.stage != Stage::connect &&
         cell.check.gap != Gap::reference_failed &&
         (cell.status != Status::ok || !cell.check.outputs.empty());
}

}  // namespace

Loss resume(const Session& session, const Results& planned, const Results& old, Results& results) {
  Resumption resumption(session, planned, old);
  for (Device& device : results.devices) {
    if (resumption.is_same_device(device)) device.peaks = old.find_device(device.id)->peaks;
  }
  std::map<std::string, std::size_t> places;
  for (std::size_t i = 0; i < planned.cells.size(); ++i) places[without_home(planned.cells[i].key())] = i;

  Loss loss = Loss::none;
  std::set<std::string> experiments;
  std::set<std::string> devices;
  for (const Cell& cell : old.cells) {
    if (cell.status == Status::cancelled) continue;
    const auto place = places.find(without_home(cell.key()));
    const bool is_planned = place != places.end();
    const bool wanted =
        !is_planned || (is_settled(cell) && planned.cells[place->second].status == Status::cancelled);
    if (!wanted || !resumption.still_holds(cell)) {
      if (!cell.samples_ns.empty()) loss = std::max(loss, is_planned ? Loss::until_complete : Loss::for_good);
      continue;
    }
    (is_planned ? results.cells[place->second] : results.cells.emplace_back()) = cell;
    experiments.insert(cell.experiment);
    devices.insert(cell.device);
  }

  for (const Experiment& before : old.experiments) {
    if (!experiments.contains(before.name)) continue;
    Experiment* now = find_named(results.experiments, before.name);
    now != nullptr ? widen(*now, before) : results.experiments.push_back(before);
  }
  for (const Device& device : old.devices) {
    if (!devices.contains(device.id) || planned.find_device(device.id) != nullptr) continue;
    results.devices.push_back(device);
    if (const Machine* machine = find_named(old.machines, device.machine))
      add_others(results.machines, {*machine}, &Machine::name);
  }
  return loss;
}

}  // namespace kl
