#include "core/run/inspect/launches.h"

#include "core/plan/plan.h"
#include "core/run/launch/setup.h"
#include "core/run/launch/watch.h"

namespace kl {

std::vector<Cell> distinct_launches(const Session& session, const Experiment& experiment, bool all_flags) {
  const Route* builtin = session.fleet.route(builtin_device);
  if (builtin == nullptr) throw Error("watching a kernel needs the built-in driver, which did not load");
  Experiment anywhere = experiment;
  std::set<std::string> meanings;
  std::erase_if(anywhere.flags, [&](const FlagSet& set) {
    return !meanings.insert(all_flags ? portable_flags(set.options) : "").second;
  });
  for (FlagSet& set : anywhere.flags) set.only = {};
  anywhere.measure = {};
  for (Variant& variant : anywhere.variants) variant.only.devices.clear();
  return plan_cells(anywhere, {builtin->device}, {});
}

std::vector<Cell> first_launches(const Session& session, const Experiment& experiment) {
  const std::vector<Cell> cells = distinct_launches(session, experiment, false);
  std::vector<Cell> firsts;
  for (const Variant& variant : experiment.variants) {
    const auto any = std::ranges::find(cells, variant.name, &Cell::variant);
    const auto first = std::find_if(any, cells.end(), [&](const Cell& cell) {
      return cell.variant == variant.name && cell.status != Status::skipped;
    });
    if (any != cells.end()) firsts.push_back(first != cells.end() ? *first : *any);
  }
  return firsts;
}

std::optional<Cell> prepare_anywhere(const Session& session, ProblemData& data) {
  std::vector<const Route*> devices;
  for (const Device& device : session.fleet.inventory().devices)
    devices.push_back(session.fleet.route(device.id));
  return prepare_inputs(session, data, devices);
}

}  // namespace kl
