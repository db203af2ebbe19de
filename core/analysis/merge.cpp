#include "core/analysis/merge.h"

#include <algorithm>
#include <map>
#include <string>
#include <unordered_map>

namespace kl {
namespace {

using Renames = std::map<std::string, std::string>;

// Finds `item`'s equal in `items`, or adds it under the first free name. Returns the name that it has there.
template <class T, class Same>
std::string adopt(std::vector<T>& items, T item, std::string T::* name, Same same) {
  const std::string wanted = item.*name;
  for (int number = 2;; ++number) {
    const auto held = std::ranges::find(items, item.*name, name);
    if (held == items.end()) return items.emplace_back(std::move(item)).*name;
    if (same(*held, item)) return item.*name;
    item.*name = wanted + "~" + std::to_string(number);
  }
}

void rename(std::string& name, const Renames& renames) {
  if (const auto found = renames.find(name); found != renames.end()) name = found->second;
}

}  // namespace

Results merge_results(std::vector<Results> runs) {
  if (runs.size() == 1) return std::move(runs.front());
  Results merged{.complete = true};

  // Containers and cloud machines often share a host name, so the hardware has to agree too.
  for (Results& run : runs) {
    Renames machines;
    for (const Machine& machine : run.machines) {
      machines[machine.name] =
          adopt(merged.machines, machine, &Machine::name, [](const Machine& a, const Machine& b) {
            return a.cpu == b.cpu && a.cpu_threads == b.cpu_threads;
          });
    }
    for (Device& device : run.devices) rename(device.machine, machines);
  }

  std::unordered_map<std::string, std::size_t> positions;
  for (Results& run : runs) {
    Renames devices;
    for (Device device : run.devices) {
      const std::string id = device.id;
      if (merged.machines.size() > 1 && id.find('@') == std::string::npos) device.id += "@" + device.machine;
      devices[id] = adopt(merged.devices, device, &Device::id, [](Device& held, const Device& added) {
        const bool same = held.machine == added.machine && held.name == added.name &&
                          held.driver_version == added.driver_version;
        if (same && added.peaks) held.peaks = added.peaks;
        return same;
      });
    }

    Renames experiments;
    for (Experiment& experiment : run.experiments) {
      const std::string name = experiment.name;
      experiments[name] = adopt(
          merged.experiments, std::move(experiment), &Experiment::name,
          [](const Experiment& a, const Experiment& b) { return a.text == b.text && a.files == b.files; });
    }

    for (Cell& cell : run.cells) {
      rename(cell.device, devices);
      rename(cell.experiment, experiments);
      const auto [entry, added] = positions.try_emplace(cell.key(), merged.cells.size());
      if (added) {
        merged.cells.push_back(std::move(cell));
      } else if (cell.status != Status::cancelled) {
        merged.cells[entry->second] = std::move(cell);
      }
    }

    merged.lab_version = run.lab_version;
    if (merged.started.empty() || run.started < merged.started) merged.started = run.started;
    merged.duration_seconds += run.duration_seconds;
    merged.complete = merged.complete && run.complete;
    for (std::string& warning : run.warnings) {
      if (std::ranges::find(merged.warnings, warning) == merged.warnings.end())
        merged.warnings.push_back(std::move(warning));
    }
  }
  if (runs.size() > 1) {
    merged.warnings.push_back(
        "These results merge " + std::to_string(runs.size()) +
        " runs. Cells of different runs did not take turns, so small differences between them may be drift.");
  }
  return merged;
}

}  // namespace kl
