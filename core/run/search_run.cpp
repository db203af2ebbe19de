#include "core/run/search_run.h"

#include <algorithm>
#include <deque>
#include <set>

#include "core/guide/time_model.h"
#include "core/model/doubts.h"
#include "core/support/names.h"

namespace kl {
namespace {

using Indices = std::vector<std::size_t>;

/// Besides each device's winner, this many likely compromises are tried on all devices.
constexpr std::size_t compromises_tried = 3;
constexpr std::size_t compromises_in_final = 2;
/// At most one try in this many is kept back for that.
constexpr std::size_t tries_per_reserved = 5;

class Searches {
public:
  Searches(const SearchContext& context, const Indices& starts)
      : context_(context), ledger_(context.ledger), starts_(starts) {
    std::map<std::string, std::set<std::optional<int>>> unit_counts;
    for (const std::size_t index : starts)
      unit_counts[ledger_.cell(index).device].insert(ledger_.cell(index).compute_units);
    Indices planned = starts;
    std::ranges::sort(planned);
    for (const std::size_t index : planned) {
      const Cell& cell = ledger_.cell(index);
      if (search_of(cell) != nullptr) continue;
      DeviceSearch& search = searches_.emplace_back(context, cell, unit_counts[cell.device].size());
      if (!cell.is_baseline() && cell.compute_units == *unit_counts[cell.device].rbegin())
        rivals_.push_back(&search);
    }
    if (rivals_.size() < 2) rivals_.clear();
  }

  Indices run() {
    try_starts();
    for (DeviceSearch& search : searches_) {
      const std::size_t reserve =
          std::min(search.allowed_tries() / tries_per_reserved, rivals_.size() + compromises_tried - 1);
      search.explore(has(rivals_, &search) ? reserve : 0);
    }
    std::erase_if(rivals_, [](const DeviceSearch* search) { return search->explored().times.empty(); });
    if (rivals_.size() > 1) try_on_all_devices();
    // With what that left of the reserve.
    for (DeviceSearch* search : rivals_) search->explore(0);
    if (rivals_.size() < 2) return finalists({});
    std::vector<guide::Point> compromises = measured_compromises(explored());
    compromises.resize(std::min(compromises.size(), compromises_in_final));
    return finalists(compromises);
  }

private:
  DeviceSearch* search_of(const Cell& cell) {
    const auto found =
        std::ranges::find_if(searches_, [&](const DeviceSearch& search) { return search.owns(cell); });
    return found != searches_.end() ? &*found : nullptr;
  }

  std::vector<Explored> explored() const {
    std::vector<Explored> all;
    all.reserve(rivals_.size());
    for (const DeviceSearch* search : rivals_) all.push_back(search->explored());
    return all;
  }

  void try_starts() {
    for (const std::size_t index : starts_) {
      if (!ledger_.done(index)) search_of(ledger_.cell(index))->try_start(index);
    }
    // Only now have all voted.
    context_.judge.recount();
    for (const std::size_t index : starts_) {
      Cell cell = ledger_.cell(index);
      if (!context_.judge.has_heard(index) || cell.samples_ns.empty()) continue;
      context_.judge.pronounce(index, cell);
      ledger_.finish(index, std::move(cell));
    }
    ledger_.checkpoint();
  }

  void try_on_all_devices() {
    const std::vector<Explored> devices = explored();
    std::vector<guide::Point> points = likely_compromises(devices);
    points.resize(std::min(points.size(), compromises_tried));
    for (const Explored& device : devices) points.push_back(guide::by_time(device.times).front());
    for (DeviceSearch* search : rivals_) search->try_these(points);
  }

  Indices finalists(const std::vector<guide::Point>& compromises) {
    std::set<std::size_t> chosen;
    for (DeviceSearch& search : searches_) {
      const Indices best =
          search.finalists(has(rivals_, &search) ? compromises : std::vector<guide::Point>{});
      if (best.empty()) continue;
      chosen.insert(best.begin(), best.end());
      for (const std::size_t index : starts_) {
        if (search.owns(ledger_.cell(index)) && has_answer(ledger_.cell(index))) chosen.insert(index);
      }
    }
    return {chosen.begin(), chosen.end()};
  }

  const SearchContext& context_;
  Ledger& ledger_;
  const Indices& starts_;
  std::deque<DeviceSearch> searches_;
  std::vector<DeviceSearch*> rivals_;  ///< Of the OpenCL devices, if there are several, on their most cores.
};

}  // namespace

std::vector<std::size_t> run_searches(const SearchContext& context, const std::vector<std::size_t>& starts) {
  return Searches(context, starts).run();
}

}  // namespace kl
