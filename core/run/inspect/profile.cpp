#include "core/run/inspect/profile.h"

#include <cmath>

#include "core/run/inspect/advice.h"
#include "core/run/inspect/finding_text.h"
#include "core/run/inspect/launches.h"
#include "core/run/inspect/registers.h"
#include "core/run/launch/watch.h"
#include "core/support/text.h"

namespace kl {
namespace {

using Use = WatchRequest::Use;
using Lines = std::map<std::pair<std::string, int>, LineProfile>;

/// A sweep has more launches than anyone reads profiles.
constexpr std::size_t most_profiles = 24;
constexpr double sampling_seconds = 0.3;

LineProfile& line_at(Lines& lines, const Location& at) {
  return lines.try_emplace({at.file, at.line}, LineProfile{{at.file, at.line}}).first->second;
}

void add(std::uint64_t& count, double more) {
  count += static_cast<std::uint64_t>(std::llround(std::max(more, 0.0)));
}

void add(Counts& counts, const AccessCounts& access) {
  const bool reads = access.operation == Operation::read;
  const bool is_local = access.space == Space::local;
  if (access.space != Space::private_memory)
    add(is_local ? counts.local_bytes : counts.global_bytes, access.bytes);
  if (access.space == Space::private_memory) {
    add(counts.private_requests, access.requests);
  } else if (access.space == Space::image) {
    add(counts.image_requests, access.requests);
  } else if (access.space == Space::constant) {
    add(counts.constant_requests, access.requests);
    add(counts.constant_turns, access.transactions);
  } else if (access.operation == Operation::atomic) {
    add(is_local ? counts.local_atomic_requests : counts.global_atomic_requests, access.requests);
    add(counts.atomic_collisions, access.collisions);
  } else if (is_local) {
    add(reads ? counts.local_load_requests : counts.local_store_requests, access.requests);
    add(reads ? counts.local_load_wavefronts : counts.local_store_wavefronts, access.transactions);
    add(counts.bank_conflicts, access.transactions - access.fewest);
  } else {
    add(reads ? counts.global_load_requests : counts.global_store_requests, access.requests);
    add(reads ? counts.global_load_sectors : counts.global_store_sectors, access.transactions);
    add(reads ? counts.global_load_fewest_sectors : counts.global_store_fewest_sectors, access.fewest);
  }
}

void add(Counts& counts, const WorkCounts& work, const Gpu& gpu) {
  add(counts.instructions, work.instructions);
  add(counts.idle_lanes, work.instructions * static_cast<double>(gpu.warp) - work.lane_instructions);
  add(counts.divergent_branches, work.splits);
  add(counts.barriers, work.barriers);
  add(counts.flops, work.flops);
  add(counts.double_flops, work.double_flops);
}

/// A line's share of each limit, weighted as `combined` weights the limits.
void share_time(Lines& lines, const Demand& demand, const Gpu& gpu, double kernel_ns) {
  std::vector<std::pair<LineProfile*, LimitTimes>> parts;
  LimitTimes sums{};
  for (auto& [key, line] : lines) {
    Demand own = demand;
    const auto is_elsewhere = [&at = line.location](const auto& row) {
      return row.location.line != at.line || row.location.file != at.file;
    };
    std::erase_if(own.counts.accesses, is_elsewhere);
    std::erase_if(own.counts.work, is_elsewhere);
    own.counts.groups = own.spill_bytes = 0;
    if (std::ranges::count(own.counts.accesses, Operation::atomic, &AccessCounts::operation) == 0)
      own.counts.busiest_atomic = 0;
    const LimitTimes& times = parts.emplace_back(&line, limit_times(own, gpu)).second;
    for (std::size_t limit = 0; limit < limit_count; ++limit) sums[limit] += times[limit];
  }
  const LimitTimes whole = limit_times(demand, gpu);
  for (const auto& [line, times] : parts) {
    for (std::size_t limit = 0; limit < limit_count; ++limit) {
      if (times[limit] > 0)
        line->share += kernel_ns * std::pow(whole[limit] / combined(whole), 2) * times[limit] / sums[limit];
    }
  }
}

void add_kernel(Profile& profile, Lines& lines, const Watched& seen, std::size_t index, const Gpu& gpu,
                bool holds_doubles) {
  KernelProfile& kernel = profile.kernels[index];
  find_occupancy(kernel, gpu);
  Demand demand{.counts = seen.kernels[index],
                .resident_warps = kernel.occupancy * static_cast<double>(gpu.warps),
                .spill_bytes = static_cast<double>(kernel.spill_bytes.value_or(0))};
  demand.counts.code = {};
  for (const Reach& reach : seen.reaches) {
    if (reach.kernel != kernel.name) continue;
    demand.reaches.push_back(reach);
    add(profile.distinct_bytes, reach.bytes_read + reach.bytes_written + image_bytes(demand, reach));
  }
  for (const AccessCounts& access : demand.counts.accesses)
    add(line_at(lines, access.location).counts, access);
  for (const WorkCounts& work : demand.counts.work) add(line_at(lines, work.location).counts, work, gpu);

  Demand real = demand;
  real.fills_gpu = false;
  const LimitTimes times = limit_times(real, gpu);
  const double kernel_ns = combined(times);
  for (std::size_t limit = 0; limit < limit_count; ++limit) profile.limits_ns[limit] += times[limit];
  profile.modelled_ns += kernel_ns;
  share_time(lines, demand, gpu, kernel_ns);
  for (Advice& advice : advise(demand, kernel, gpu, holds_doubles)) {
    advice.gain *= kernel_ns;
    profile.advice.push_back(std::move(advice));
  }
}

void add_samples(Profile& profile, Lines& lines, const Watched& sampled) {
  for (const LineSamples& line : sampled.samples) profile.cpu_samples += line.samples;
  for (const LineSamples& line : sampled.samples)
    line_at(lines, line.location).cpu_share +=
        static_cast<double>(line.samples) / static_cast<double>(profile.cpu_samples);
  for (const Diagnostic& remark : sampled.remarks)
    line_at(lines, remark.location).remarks.push_back(remark.message);
}

Profile blank_profile(const Cell& cell, const Gpu& gpu) {
  return {cell.experiment, cell.variant, cell.problem, cell.tuning, portable_flags(cell.flags),
          gpu.name,        gpu.warp,     cell.status,  cell.message};
}

}  // namespace

Profile profile_cell(const Session& session, ProblemData& data, const Cell& cell,
                     const Profiling& profiling) {
  const Gpu& gpu = profiling.gpu;
  const Watched seen = watch_cell(session, data, cell,
                                  {.use = Use::profile,
                                   .seconds = profiling.seconds,
                                   .warp = gpu.warp,
                                   .sector_bytes = gpu.sector_bytes,
                                   .line_bytes = gpu.line_bytes,
                                   .banks = gpu.banks,
                                   .processor = profiling.finds_registers ? gpu.name : ""});
  Profile profile = blank_profile(cell, gpu);
  std::tie(profile.status, profile.message, profile.coverage, profile.findings) =
      std::tie(seen.status, seen.message, seen.coverage, seen.findings);
  if (seen.status == Status::ok && seen.coverage.watched_groups == 0) {
    profile.status = Status::timeout;
    profile.message = "no work-group came to its end within the budget, so there is nothing to scale up";
  }
  if (profile.status != Status::ok) return profile;
  for (Finding& finding : profile.findings) finding.message = describe(finding);
  for (const KernelCounts& kernel : seen.kernels)
    profile.kernels.push_back({kernel.name, kernel.launches, kernel.local, kernel.local_bytes});
  if (profiling.finds_registers)
    find_registers(session, data.experiment(), cell, gpu, seen.kernels, profile.kernels, profiling.logs);

  const bool holds_doubles = std::ranges::any_of(data.buffers(), [](const BufferSpec& buffer) {
    return std::ranges::count(buffer.type.components, Scalar::f64, &Component::scalar) > 0;
  });
  Lines lines;
  for (std::size_t index = 0; index < seen.kernels.size(); ++index)
    add_kernel(profile, lines, seen, index, gpu, holds_doubles);
  const double time = std::max(profile.modelled_ns, 1e-9);
  for (Advice& advice : profile.advice) advice.gain /= time;
  std::erase_if(profile.advice, [](const Advice& advice) { return advice.gain < least_gain / 2; });
  std::ranges::stable_sort(profile.advice, std::greater(), &Advice::gain);
  // The ordinary code would make the accesses that the watched run refused.
  if (profiling.samples_cpu && profile.findings.empty())
    add_samples(profile, lines,
                watch_cell(session, data, cell, {.use = Use::sample, .seconds = sampling_seconds}));
  for (auto& [key, line] : lines) {
    line.share /= time;
    profile.totals += line.counts;
    profile.lines.push_back(std::move(line));
  }
  return profile;
}

std::vector<Profile> profile_experiment(const Session& session, const Experiment& experiment,
                                        const Cell* only, const Profiling& profiling,
                                        const Announce& announce) {
  std::vector<Profile> profiles;
  try {
    const std::vector<Cell> cells =
        only != nullptr ? std::vector{*only} : distinct_launches(session, experiment, true);
    const std::size_t share =
        std::max<std::size_t>(most_profiles / std::max<std::size_t>(experiment.variants.size(), 1), 1);
    std::map<std::string, std::size_t> made;
    std::optional<ProblemData> data;
    std::optional<Cell> failed;
    for (const Cell& cell : cells) {
      Profile& profile = profiles.emplace_back(blank_profile(cell, profiling.gpu));
      if (only == nullptr && cell.status == Status::skipped) continue;
      if (++made[cell.variant] > share) {
        profile.status = Status::skipped;
        profile.message = "only the first " + std::to_string(share) +
                          " launches of a variant are profiled; choose values to see others";
        continue;
      }
      profile.status = Status::cancelled;
      announce(std::string(trim("Profiling " + cell.variant + " " + to_string(cell.params()))),
               profiles.size() - 1, cells.size());
      if (!data || data->problem() != cell.problem) {
        session.fleet.reset_servers();
        failed = prepare_anywhere(session, data.emplace(experiment, cell.problem, session.stop));
      }
      if (failed)
        std::tie(profile.status, profile.message) = std::tie(failed->status, failed->message);
      else
        profile = profile_cell(session, *data, cell, profiling);
    }
  } catch (const Cancelled&) {
    return profiles;
  }
  return profiles;
}

}  // namespace kl
