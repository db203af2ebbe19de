#include "core/analysis/differences.h"

#include <algorithm>
#include <cmath>

#include "core/run/launch/watch.h"

namespace kl {
namespace {

constexpr double least_ratio = 1.3;
constexpr std::size_t most_differences = 2;
/// Of the difference in modelled time.
constexpr double least_weight = 0.15;

struct Candidate {
  const char* what;
  std::uint64_t Counts::* member;
  std::vector<Limit> limits;  ///< That it drives.
  bool matters_on_cpu;
};

const std::vector<Candidate>& candidates() {
  using enum Limit;
  static const std::vector<Candidate> all{
      {"global load sectors", &Counts::global_load_sectors, {memory, second_cache, accesses, latency}, true},
      {"global store sectors", &Counts::global_store_sectors, {memory, second_cache, accesses}, true},
      {"bank conflicts", &Counts::bank_conflicts, {accesses}, false},
      {"local load wavefronts", &Counts::local_load_wavefronts, {accesses}, false},
      {"turns of the constant cache", &Counts::constant_turns, {accesses}, false},
      {"requests to private arrays", &Counts::private_requests, {accesses}, false},
      {"global atomic requests", &Counts::global_atomic_requests, {atomics}, true},
      {"instructions", &Counts::instructions, {instructions, latency}, true},
  };
  return all;
}

}  // namespace

std::vector<CountDifference> find_differences(const Profile& slower, const Profile& faster, bool on_gpu) {
  std::vector<std::pair<double, CountDifference>> found;
  for (const Candidate& candidate : candidates()) {
    const std::uint64_t more = slower.totals.*candidate.member;
    const std::uint64_t less = faster.totals.*candidate.member;
    if (static_cast<double>(more) <= least_ratio * static_cast<double>(less) ||
        (!on_gpu && !candidate.matters_on_cpu))
      continue;
    double gap = 0;
    for (const Limit limit : candidate.limits)
      gap = std::max(gap, slower.limits_ns[static_cast<std::size_t>(limit)] -
                              faster.limits_ns[static_cast<std::size_t>(limit)]);
    if (gap < least_weight * slower.modelled_ns) continue;
    const auto line = std::ranges::max_element(
        slower.lines, {}, [&](const LineProfile& l) { return l.counts.*candidate.member; });
    if (line != slower.lines.end()) found.push_back({gap, {candidate.what, more, less, line->location}});
  }
  // Counts that drive one limit are told apart by their size.
  std::ranges::stable_sort(found, std::greater(), [](const auto& entry) {
    return std::pair(entry.first, entry.second.slower - entry.second.faster);
  });
  std::vector<CountDifference> differences;
  for (const auto& [gap, difference] : found) {
    const auto excess = [](const CountDifference& d) { return d.slower - d.faster; };
    if (differences.size() < most_differences &&
        (differences.empty() || gap < found[0].first || 2 * excess(difference) > excess(differences[0])))
      differences.push_back(difference);
  }
  return differences;
}

bool is_profile_of(const Profile& profile, const Cell& cell) {
  return cell.experiment == profile.experiment && cell.variant == profile.variant &&
         cell.problem == profile.problem && cell.tuning == profile.tuning &&
         portable_flags(cell.flags) == profile.flags;
}

void add_measurements(std::vector<Profile>& profiles, const Analysis& analysis) {
  for (Profile& profile : profiles) {
    for (const std::size_t index : analysis.cells_of(profile.experiment)) {
      const Cell& cell = analysis.cell(index);
      if (!analysis.sound(index) || !is_profile_of(profile, cell)) continue;
      const Device& device = analysis.device(index);
      MeasuredCell& measured = profile.measured.emplace_back(MeasuredCell{
          cell.device, cell.flag_set, device.type == DeviceType::gpu, analysis.time(index).median});
      if (!device.peaks) continue;
      const auto doubles = static_cast<double>(profile.totals.double_flops);
      const double arithmetic =
          (static_cast<double>(profile.totals.flops) - doubles) / device.peaks->flops_per_second +
          (doubles > 0 ? doubles / device.peaks->double_flops_per_second : 0);
      const double memory = static_cast<double>(profile.distinct_bytes) / device.peaks->bytes_per_second;
      measured.bound = memory >= arithmetic ? Roof::memory : Roof::arithmetic;
      measured.roof_share = std::max(memory, arithmetic) * 1e9 / measured.time_ns;
    }
  }
}

}  // namespace kl
