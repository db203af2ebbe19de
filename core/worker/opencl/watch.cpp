#include "core/worker/opencl/watch.h"

#include <algorithm>
#include <numeric>

#include "core/formats/watch_fields.h"
#include "core/support/names.h"
#include "core/support/stopwatch.h"
#include "core/worker/backend/backend.h"
#include "core/worker/opencl/watch_calls.h"
#include "core/worker/opencl/watch_totals.h"

namespace kl::worker {
namespace {

using Use = WatchRequest::Use;

/// Ordinary code is usually at least this much quicker than watched code.
constexpr double least_speed_up = 40;
/// How many times the budget may be spent on ordinary launches, to reach a kernel that has not been watched.
constexpr double patience = 4;

/// To the driver, 0 is no limit.
constexpr double least_seconds = 0.02;

double items_of(const LaunchSpec& spec) {
  return std::accumulate(spec.global.begin(), spec.global.end(), 1.0, std::multiplies());
}

bool has_item(const LaunchSpec& spec, const WorkItem& item) {
  for (std::size_t d = 0; d < 3; ++d) {
    const auto along = [&](const std::vector<std::uint64_t>& values, std::uint64_t absent) {
      return d < values.size() ? values[d] : absent;
    };
    if (along(item, 0) - along(spec.offset, 0) >= along(spec.global, 1)) return false;
  }
  return true;
}

class Watcher {
public:
  Watcher(const BoundJob& bound, const WatchRequest& request)
      : bound_(bound), job_(bound.job), request_(request) {
    for (const std::uint32_t index : job_.sequence) {
      const LaunchSpec& spec = job_.launches[index];
      if (spec.kernel.empty()) continue;
      launches_.push_back(&spec);
      Kernel& kernel = kernels_[spec.kernel];
      kernel.items += items_of(spec);
      ++kernel.counts.launches;
    }
    seen_.coverage.launches = launches_.size();
    unwatched_ = kernels_.size();
  }

  Watched run() && {
    const std::optional<std::uint64_t> traced =
        request_.use == Use::trace ? std::optional(traced_launch()) : std::nullopt;
    std::uint64_t number = 0;
    for (const std::uint32_t index : job_.sequence) {
      const LaunchSpec& spec = job_.launches[index];
      enter_stage(Stage::launch);
      if (spec.kernel.empty()) {
        bound_.run(spec);
        continue;
      }
      if (traced == number) {
        watch(spec, number, request_.seconds, Use::trace);
        break;
      }
      if (!(traced || request_.writer_of ? pass(spec, number) : share(spec, number))) break;
      ++number;
    }
    if (request_.use == Use::profile) extrapolate();
    return std::move(seen_);
  }

private:
  struct Kernel {
    double items = 0;
    double watched_items = 0;
    double seconds_per_item = 0;  ///< When it was last watched.
    KernelCounts counts;
  };

  std::uint64_t traced_launch() const {
    for (std::uint64_t number = 0; number < launches_.size(); ++number) {
      if (request_.launch.value_or(number) == number && has_item(*launches_[number], request_.item))
        return number;
    }
    const std::uint64_t number = request_.launch.value_or(0);
    if (number >= launches_.size())
      throw protocol::Failed(
          {.message = "there is no such launch; the steps have " + std::to_string(launches_.size()),
           .stage = Stage::arguments});
    std::string size;
    for (const std::uint64_t extent : launches_[number]->global)
      size += (size.empty() ? "" : " x ") + std::to_string(extent);
    throw protocol::Failed(
        {.message = "there is no such work-item; the global size is " + size, .stage = Stage::arguments});
  }

  /// Brings the buffers past a launch, as safely as time allows.
  bool pass(const LaunchSpec& spec, std::uint64_t number) {
    const double left = request_.seconds - clock_.seconds();
    if (left <= 0 || !watch(spec, number, left, Use::bounds)) bound_.run(spec);
    return true;
  }

  /// False if no later launch is to be watched.
  bool share(const LaunchSpec& spec, std::uint64_t number) {
    const Kernel& kernel = kernels_[spec.kernel];
    const double fair = request_.seconds / static_cast<double>(kernels_.size());
    const bool is_new = kernel.watched_items == 0;
    unwatched_ -= is_new;
    const double spare = request_.seconds - clock_.seconds() - fair * static_cast<double>(unwatched_);
    if ((is_new || spare > 0) && watch(spec, number, std::max(spare, is_new ? fair / 2 : 0), request_.use))
      return true;
    const bool is_unsafe = std::ranges::count(seen_.findings, FindingKind::out_of_bounds, &Finding::kind) > 0;
    const double expected = kernel.seconds_per_item * items_of(spec) / least_speed_up;
    if (unwatched_ == 0 || is_unsafe || clock_.seconds() + expected > 1 + patience * request_.seconds)
      return false;
    bound_.run(spec);
    return true;
  }

  Json question(const LaunchSpec& spec, double seconds, Use use, bool is_last) const {
    constexpr std::array uses{"bounds", "check", "profile", "trace"};
    Json asked{{"use", uses.at(static_cast<std::size_t>(use))},
               {"seconds", std::max(std::min(seconds, request_.launch_seconds), least_seconds)},
               {"undo", !is_last && (unwatched_ > 0 || use != request_.use || request_.writer_of)},
               {"item", request_.item},
               {"gpu",
                {{"warp", request_.warp},
                 {"sector_bytes", request_.sector_bytes},
                 {"line_bytes", request_.line_bytes},
                 {"banks", request_.banks}}}};
    const BufferSpec* buffer =
        request_.writer_of ? find_named(job_.buffers, request_.writer_of->buffer) : nullptr;
    for (std::size_t i = 0; buffer != nullptr && i < spec.args.size(); ++i) {
      if (spec.args[i].kind == ArgumentSpec::Kind::buffer &&
          spec.args[i].number == job_.final_places.at(buffer - job_.buffers.data()))
        asked["writer_of"] = {{"argument", i},
                              {"offset", request_.writer_of->index * buffer->type.size},
                              {"size", buffer->type.size}};
    }
    return asked;
  }

  /// Whether all of it was watched.
  bool watch(const LaunchSpec& spec, std::uint64_t number, double seconds, Use use) {
    const Json answer =
        watch_launch(bound_.target, bound_.with_arguments(spec), spec,
                     question(spec, seconds, use, use == Use::trace || number + 1 == launches_.size()));
    Watched launch;
    read_json(answer, launch);
    read_json(answer, launch.coverage);
    const Coverage& part = launch.coverage;
    const double scale = part.watched_groups == 0
                             ? 1
                             : static_cast<double>(part.groups) / static_cast<double>(part.watched_groups);
    Kernel& kernel = kernels_[spec.kernel];
    kernel.watched_items += items_of(spec);
    kernel.seconds_per_item =
        part.watched_groups == 0 ? HUGE_VAL : answer.value("seconds", 0.0) * scale / items_of(spec);
    ++seen_.coverage.watched_launches;
    seen_.coverage.groups += part.groups;
    seen_.coverage.watched_groups += part.watched_groups;
    seen_.coverage.unjudged += part.unjudged;
    for (Finding& finding : launch.findings)
      std::tie(finding.kernel, finding.launch) = std::tie(spec.kernel, number);
    for (Reach& reach : launch.reaches) reach.kernel = spec.kernel;
    if (use == request_.use) add_findings(seen_.findings, std::move(launch.findings));
    add_reaches(seen_.reaches, std::move(launch.reaches), scale);
    if (launch.writer || use == Use::trace) {
      std::tie(seen_.launch, seen_.kernel, seen_.writer, seen_.cut) =
          std::tie(number, spec.kernel, launch.writer, launch.cut);
      seen_.steps = std::move(launch.steps);
    }
    if (use == Use::profile) count(spec, kernel, answer, scale);
    return part.whole();
  }

  void count(const LaunchSpec& spec, Kernel& kernel, const Json& answer, double scale) {
    KernelCounts counts{.groups = answer.value("groups", 0.0) / scale};
    read_json(answer.at("counts"), counts);
    add_counts(kernel.counts, counts, scale);
    if (!kernel.counts.name.empty()) return;
    kernel.counts.name = spec.kernel;
    read_json(answer.at("local"), kernel.counts.local);
    order_.push_back(&spec);
  }

  /// The launches that were left out are taken to be like the others of their kernel.
  void extrapolate() {
    for (const LaunchSpec* first : order_) {
      const Kernel& kernel = kernels_.at(first->kernel);
      const double scale = kernel.items / kernel.watched_items;
      KernelCounts& whole = seen_.kernels.emplace_back(
          KernelCounts{kernel.counts.name, kernel.counts.launches, kernel.counts.local});
      add_counts(whole, kernel.counts, scale);
      for (Reach& reach : seen_.reaches) {
        if (reach.kernel != whole.name) continue;
        reach.bytes_read *= scale;
        reach.bytes_written *= scale;
      }
      if (request_.processor.empty()) continue;
      enter_stage(Stage::inspect);
      read_json(gpu_code(bound_.target, bound_.with_arguments(*first),
                         {{"processor", request_.processor}, {"local", whole.local}}),
                whole.code);
    }
  }

  const BoundJob& bound_;
  const Job& job_;
  const WatchRequest& request_;
  std::vector<const LaunchSpec*> launches_;
  std::map<std::string, Kernel> kernels_;
  std::vector<const LaunchSpec*> order_;  ///< The first launch of each kernel that has counts.
  std::size_t unwatched_ = 0;
  Stopwatch clock_;
  Watched seen_;
};

}  // namespace

Watched watch_job(const BoundJob& bound, const WatchRequest& request) {
  return Watcher(bound, request).run();
}

}  // namespace kl::worker
