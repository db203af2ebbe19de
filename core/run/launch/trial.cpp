#include "core/run/launch/trial.h"

#include <algorithm>

#include "core/experiment/validate.h"
#include "core/formats/flag_catalogue.h"
#include "core/plan/job.h"
#include "core/plan/plan.h"
#include "core/plan/sweep.h"
#include "core/run/launch/clock.h"
#include "core/run/launch/features.h"
#include "core/run/launch/headers.h"
#include "core/stats/estimate.h"
#include "core/support/names.h"
#include "core/support/stopwatch.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

constexpr int most_samples_a_turn = 15;
/// Beyond this, what the previous turn left in the caches is lost in the launch's own time.
constexpr double longest_discarded_ns = 0.2e9;

protocol::BuildRequest build_request(const Experiment& experiment, const Baseline& baseline, const Cell& cell,
                                     const Device& compiler, const Values& scope) {
  protocol::BuildRequest request =
      source_request(experiment, baseline.source, build_options(experiment, baseline, cell.flags, scope));
  request.compiler = compiler.driver;
  request.language = language_of(baseline);
  request.threading = baseline.threading;
  return request;
}

bool is_unresolved(const KernelParameter& parameter) {
  return parameter.name.empty() || (parameter.kind == KernelParameter::Kind::value && parameter.size == 0);
}

}  // namespace

protocol::BuildRequest build_request(const Experiment& experiment, const Variant& variant,
                                     const std::string& flags, const Values& scope) {
  const std::string& source = variant.source.empty() ? experiment.source : variant.source;
  return source_request(experiment, source, build_options(experiment, variant, flags, scope));
}

std::string build_failure_message(const protocol::BuildReply& reply) {
  for (const Diagnostic& diagnostic : reply.build.diagnostics) {
    if (diagnostic.severity == Severity::error)
      return Error(diagnostic.location, "", diagnostic.message).what();
  }
  const std::string first_line =
      reply.build.log.substr(0, std::min<std::size_t>(reply.build.log.find('\n'), 300));
  return "the build failed" + (reply.cl_error.empty() ? "" : " with " + reply.cl_error) +
         (first_line.empty() ? "" : ": " + first_line);
}

Trial::Trial(const Session& session, const Route& route, ProblemData& data, Cell planned,
             const Variant* recipe)
    : cell(std::move(planned)),
      session_(session),
      data_(data),
      variant_(recipe != nullptr ? recipe : find_named(data.experiment().variants, cell.variant)),
      baseline_(find_named(data.experiment().baselines, cell.variant)),
      scope_(full_scope(data.experiment(), cell.problem, cell.tuning)),
      worker_(session, route) {
  if (variant_ == nullptr && baseline_ == nullptr)
    throw Error(data.experiment().name + " has no variant '" + cell.variant + "'");
}

bool Trial::fast_math() const {
  const std::string shared = cell.is_baseline() ? "" : data_.experiment().options + " ";
  return flag_traits(shared + cell.flags, cell.is_baseline()).fast_maths;
}

void Trial::fail(const protocol::Failure& failure) {
  running_ = false;
  const bool in_build = failure.status == Status::launch_failed && failure.stage == Stage::build;
  cell.status = in_build ? Status::build_failed : failure.status;
  cell.stage = failure.stage;
  cell.cl_error = failure.cl_error;
  cell.message = failure.message;
  cell.samples_ns.clear();
  cell.turns.clear();
  if (!likely_misfit_.empty() &&
      has(std::array{"CL_INVALID_WORK_GROUP_SIZE", "CL_OUT_OF_RESOURCES"}, failure.cl_error)) {
    cell.status = Status::skipped;
    cell.message = likely_misfit_;
  }
  if (cell.printed.empty()) cell.printed = worker_.printed().out;
  if (cell.status == Status::timeout) cell.message += "; if it is only slow, raise the time-out";
  const bool kernels_fault =
      failure.stage == Stage::launch && (cell.status == Status::crashed || cell.status == Status::wrong);
  if (kernels_fault && !cell.is_baseline()) cell.message += "\nA check looks for the line that does it.";
  const std::vector<std::string>& guesses = data_.experiment().assumptions;
  if (!guesses.empty() && failure.stage == Stage::launch && cell.status != Status::skipped) {
    cell.message =
        "The launch was guessed, so check these first. " + join(guesses, " ") + "\nThen: " + cell.message;
  }
}

void Trial::attempt(const std::function<void()>& action) {
  try {
    action();
  } catch (const protocol::Failed& failed) {
    fail(failed.failure);
  }
}

Job Trial::bind(const Variant& variant, std::vector<KernelSignature> kernels) {
  const Schedule schedule(data_.experiment(), variant.steps, scope_);
  // Other drivers give only a typedef's name, and none tells what a kernel calls.
  const bool needs_clang = mentions(request_, "native") || mentions(request_, "half") ||
                           std::ranges::any_of(kernels, [](const KernelSignature& kernel) {
                             return std::ranges::any_of(kernel.parameters, is_unresolved);
                           });
  if (!explained_)
    explained_ = needs_clang ? ask_clang(session_, data_.experiment(), request_) : protocol::BuildReply{};
  add_outlines(kernels, explained_->outline);
  for (KernelSignature& kernel : kernels) {
    if (std::ranges::count(schedule.outline().launches, kernel.name, &LaunchSpec::kernel) > 0)
      approximates_ |= kernel.approximates;
    const KernelSignature* better = find_named(explained_->kernels, kernel.name);
    for (std::size_t i = 0;
         better != nullptr && i < std::min(kernel.parameters.size(), better->parameters.size()); ++i) {
      if (is_unresolved(kernel.parameters[i])) kernel.parameters[i] = better->parameters[i];
    }
  }
  try {
    return schedule.bind(kernels);
  } catch (const Error& error) {
    throw protocol::Failed({.message = error.what(), .stage = Stage::arguments});
  }
}

void Trial::build_and_load(const std::function<void(Job&)>& adjust) {
  const Experiment& experiment = data_.experiment();
  // Only the first time: a later build may be on another machine's thread, which cannot ask Clang.
  if (request_.file.empty()) {
    request_ = variant_ != nullptr ? build_request(experiment, *variant_, cell.flags, scope_)
                                   : build_request(experiment, *baseline_, cell, route().device, scope_);
    request_.compute_units = cell.compute_units.value_or(0);
    offer_headers(session_, experiment, request_);
  }
  protocol::BuildReply reply = build_with_headers(session_, experiment, worker_, request_);
  if (!cell.build || !reply.built) cell.build = std::make_shared<const Build>(reply.build);
  if (!reply.built && variant_ != nullptr) {
    if (const std::string reason = lacking_feature(reply.build, route().device); !reason.empty())
      throw protocol::Failed({.status = Status::skipped, .message = reason});
  }
  if (!reply.built)
    throw protocol::Failed(
        {Status::build_failed, build_failure_message(reply), reply.cl_error, Stage::build});
  Job job = variant_ != nullptr ? bind(*variant_, std::move(reply.kernels))
                                : baseline_job(experiment, *baseline_, scope_, cell.threads);
  if (adjust) adjust(job);
  // NVIDIA reports a limit of 256 work-items for kernels that launch with more, so that limit only explains a
  // refusal.
  likely_misfit_ = misfit(job, route().device, reply.build.resources);
  for (KernelResources& kernel : reply.build.resources)
    kernel.max_work_group_size = route().device.max_work_group_size;
  if (const std::string reason = misfit(job, route().device, reply.build.resources); !reason.empty()) {
    throw protocol::Failed({.status = Status::skipped, .message = reason});
  }
  data_.attach_blobs(job, scope_);
  worker_.load(std::move(job), data_);
}

void Trial::record_code() {
  Build build = worker_.inspect();
  // A program that was built again was served from a cache; the first build is the one that the cell reports.
  if (revived_) {
    build.time_ns = cell.build->time_ns;
    build.cached = cell.build->cached;
  }
  cell.build = std::make_shared<const Build>(std::move(build));
}

void Trial::start() {
  attempt([&] {
    build_and_load();
    const protocol::VerifyReply guarded = worker_.verify();
    cell.printed = worker_.printed().out;
    cell.first_launch_ns = guarded.first_launch_ns;
    if (!guarded.stray_writes.empty()) {
      cell.check.stray_writes = guarded.stray_writes;
      record_code();
      // It may have written further than the zones reach.
      worker_.replace_worker();
      throw protocol::Failed({.status = Status::wrong,
                              .message = "it writes " + join(guarded.details, ", and "),
                              .stage = Stage::launch});
    }
    protocol::WarmReply warm = worker_.warm();
    outputs_ = std::move(warm.outputs);
    cell.upload = warm.upload;
    cell.download = warm.download;
    cell.wall_ns = warm.wall_ns;
    cell.samples_ns = {doubt_clock({warm.kernel_ns}, {warm.wall_ns}, cell.launches).empty() ? warm.kernel_ns
                                                                                            : warm.wall_ns};
    record_code();
    cell.status = Status::ok;
    running_ = true;
  });
}

void Trial::launch_only(const std::function<void(Job&)>& adjust) {
  attempt([&] {
    build_and_load(adjust);
    protocol::WarmReply warm = worker_.warm();
    outputs_ = std::move(warm.outputs);
    cell.wall_ns = warm.wall_ns;
    cell.status = Status::ok;
    running_ = true;
  });
}

Watched Trial::watch(const WatchRequest& request) {
  Watched seen;
  attempt([&] {
    build_and_load();
    seen = worker_.watch(request);
    if (request.use == WatchRequest::Use::sample) record_code();
    cell.status = Status::ok;
  });
  return seen;
}

std::shared_ptr<const BufferData> Trial::output(std::size_t buffer) {
  if (running_ && !fetched_.contains(buffer))
    attempt([&] { fetched_[buffer] = std::make_shared<const BufferData>(worker_.fetch(buffer)); });
  return running_ ? fetched_[buffer] : nullptr;
}

void Trial::revive() {
  if (worker_.alive()) return;
  revived_ = true;
  build_and_load();
  worker_.warm();
}

std::vector<BufferData> Trial::nudge(std::uint64_t seed, std::uint64_t steps,
                                     const std::vector<std::size_t>& buffers) {
  std::vector<BufferData> outputs;
  try {
    revive();
    worker_.nudge(seed, steps);
    for (const std::size_t buffer : buffers) outputs.push_back(worker_.fetch(buffer));
  } catch (const protocol::Failed&) {
    outputs.clear();
  }
  return outputs;
}

void Trial::take_turn(double seconds) {
  attempt([&] {
    revive();
    const Stopwatch watch;
    const protocol::Samples samples = worker_.sample({.seconds = seconds,
                                                      .most = most_samples_a_turn,
                                                      .discard_first = cell.wall_ns < longest_discarded_ns});
    sampled_seconds_ += watch.seconds();
    if (cell.turns.empty() || samples.recompiled) {
      cell.turns.clear();
      kernel_ns_.clear();
      wall_ns_.clear();
    }
    kernel_ns_.insert(kernel_ns_.end(), samples.kernel_ns.begin(), samples.kernel_ns.end());
    wall_ns_.insert(wall_ns_.end(), samples.wall_ns.begin(), samples.wall_ns.end());
    cell.samples_ns = doubt_clock(kernel_ns_, wall_ns_, cell.launches).empty() ? kernel_ns_ : wall_ns_;
    cell.turns.push_back(static_cast<int>(samples.kernel_ns.size()));
    if (samples.recompiled) record_code();
  });
}

void Trial::measure_launch_costs() {
  attempt([&] {
    revive();
    cell.launch_costs = worker_.costs();
  });
}

void Trial::release() {
  try {
    if (const std::string error = worker_.release(); !error.empty()) {
      throw protocol::Failed(
          {.message = "clReleaseProgram returned " + error, .cl_error = error, .stage = Stage::release});
    }
  } catch (const protocol::Failed& failed) {
    if (!failed.failure.server_lost) worker_.replace_worker();
    if (!is_failure(cell.status)) fail(failed.failure);
  }
}

void Trial::settle() {
  if (!running_ || wall_ns_.empty()) return;
  cell.wall_ns = median(wall_ns_);
  if (std::string doubt = doubt_clock(kernel_ns_, wall_ns_, cell.launches); !doubt.empty())
    cell.warnings.push_back(std::move(doubt));
}

}  // namespace kl
