#include "core/run/lab.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "core/experiment/macros.h"
#include "core/formats/gpu_catalogue.h"
#include "core/formats/results_file.h"
#include "core/plan/sweep.h"
#include "core/run/build/build_only.h"
#include "core/run/build/tuned_macros.h"
#include "core/run/guess/assumptions.h"
#include "core/run/guess/bare.h"
#include "core/run/guess/source.h"
#include "core/run/inspect/check.h"
#include "core/run/inspect/launches.h"
#include "core/run/inspect/profile.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/setup.h"
#include "core/run/run.h"
#include "core/run/search/proposal.h"
#include "core/support/names.h"
#include "core/support/text.h"

namespace kl {

struct Lab::State {
  explicit State(Settings settings) : fleet(std::move(settings)) {}

  /// One call's hold on the workers. It leaves them empty and warm.
  class Turn {
  public:
    Turn(State& state, const RunOptions& options, const std::stop_token& stop,
         const std::function<void(const Progress&)>& progress = {}, bool retry_hosts = false)
        : session{state.fleet, stop, options.timeout_seconds.value_or(state.fleet.settings().timeout_seconds),
                  options.cold},
          hold_(state, stop) {
      state.fleet.connect(
          stop,
          [&](const std::string& activity, bool is_queued) {
            if (progress) progress({.activity = activity, .is_queued = is_queued});
          },
          retry_hosts);
    }
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
    ~Turn() { session.fleet.rest(); }

    const Session session;

  private:
    struct Hold {
      Hold(State& held, const std::stop_token& stop) : state(held) {
        std::unique_lock lock(state.mutex);
        if (!state.released.wait(lock, stop, [&] { return !state.busy; })) throw Cancelled();
        state.busy = true;
      }
      ~Hold() {
        const std::lock_guard lock(state.mutex);
        state.busy = false;
        state.released.notify_all();
      }
      State& state;
    } hold_;
  };

  Fleet fleet;
  std::mutex mutex;
  std::condition_variable_any released;
  bool busy = false;
};

namespace {

Experiment load_bare(const Session& session, const std::filesystem::path& path, const Overrides& overrides,
                     const Overlay& overlay) {
  Experiment source = load_source(path, overlay);
  set_flags(source, overrides.flags);
  add_host_options(source, overrides.options);
  add_all_headers(session, source);
  return source;
}

/// Takes the macros out of the overrides.
SourceReading read_bare(const Session& session, const std::filesystem::path& path, Overrides& overrides,
                        const Overlay& overlay, const std::vector<std::string>& devices) {
  SourceReading reading = read_source(session, load_bare(session, path, overrides, overlay), overrides,
                                      session.fleet.choose(devices));
  if (!reading.source.include_dirs.empty()) add_all_headers(session, reading.source);
  return reading;
}

/// The file's saved experiment, unless the overrides ask for what only the bare file has.
std::filesystem::path saved_experiment(const std::filesystem::path& path, const Overrides& overrides) {
  std::filesystem::path saved = overrides.bare ? std::filesystem::path() : experiment_beside(path);
  if (saved.empty() || overrides.kernel.empty()) return saved;
  return contains(read_text_file(saved, {}), '"' + overrides.kernel + '"') ? saved : std::filesystem::path();
}

std::vector<BufferData> changed_outputs(Trial& trial, const Experiment& experiment) {
  std::vector<BufferData> outputs;
  for (std::size_t i = 0; trial.running() && i < experiment.buffers.size(); ++i) {
    const bool is_output = trial.outputs()[i].changed || experiment.buffers[i].expected;
    if (const auto output = is_output ? trial.output(i) : nullptr) outputs.push_back(*output);
    trial.forget_outputs();
  }
  if (!trial.running())
    throw Error(trial.cell.variant + " on " + trial.cell.device + ": " + trial.cell.message);
  return outputs;
}

void require_prepared(const Session& session, ProblemData& data) {
  if (const std::optional<Cell> failed = prepare_anywhere(session, data)) throw Error(failed->message);
}

/// The usual budgets of a watched run. A profile's counts are sound from a sample, but any work-group may
/// hold a fault.
constexpr double checking_seconds = 10;
constexpr double profiling_seconds = 2;

Announce announcer(const std::function<void(const Progress&)>& progress) {
  return [&progress](const std::string& activity, std::size_t finished, std::size_t total) {
    if (progress)
      progress({activity, finished, total, static_cast<double>(finished) / static_cast<double>(total)});
  };
}

}  // namespace

Lab::Lab(Settings settings) : state_(std::make_unique<State>(std::move(settings))) {}
Lab::~Lab() = default;

Inventory Lab::discover(const std::stop_token& stop, const std::function<void(const Progress&)>& progress) {
  const State::Turn turn(*state_, {}, stop, progress, true);
  return state_->fleet.inventory();
}

std::vector<Experiment> Lab::open(const std::string& target, const Overrides& overrides,
                                  const Overlay& overlay, const RunOptions& options,
                                  const std::stop_token& stop) {
  const bool unsaved =
      !target.empty() && overlay.contains(std::filesystem::absolute(target).lexically_normal());
  std::filesystem::path path = unsaved ? std::filesystem::path(target) : resolve_target(target);
  if (!has(std::array{".json", ".toml"}, lower_case(path.extension().string()))) {
    if (std::filesystem::path saved = saved_experiment(path, overrides); !saved.empty())
      path = std::move(saved);
  }
  const std::string extension = lower_case(path.extension().string());
  std::vector<Experiment> experiments;
  if (extension == ".json") {
    experiments = load_results(path).experiments;
    if (experiments.empty()) throw Error({path.string()}, "", "the results hold no experiment to run again");
    for (Experiment& experiment : experiments) apply_overrides(experiment, overrides);
    return experiments;
  }
  const State::Turn turn(*state_, options, stop);
  Overrides rest = overrides;
  if (extension != ".toml") {
    const SourceReading reading = read_bare(turn.session, path, rest, overlay, options.devices);
    return try_launches(turn.session, reading, rest);
  }
  Experiment& experiment = experiments.emplace_back(load_experiment(path, overlay));
  // An -I can reach further headers, and a --set may name a macro of those.
  set_flags(experiment, rest.flags);
  add_host_options(experiment, std::exchange(rest.options, ""));
  add_all_headers(turn.session, experiment);
  // Before variants are left out, which may be the only users of a parameter.
  Experiment whole = experiment;
  apply_overrides(whole, {.sets = rest.sets, .local = rest.local});
  bind_tuning(turn.session, whole);
  if (rest.local.empty()) refuse_idle_tuning(turn.session, whole);
  apply_overrides(experiment, rest);
  bind_tuning(turn.session, experiment);
  return experiments;
}

Experiment Lab::open_source(const std::filesystem::path& path, const Overrides& overrides,
                            const Overlay& overlay, const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  Experiment source = load_bare(turn.session, path, overrides, overlay);
  for (const std::string& text : overrides.sets) {
    const auto [name, values] = split_assignment(text);
    if (could_be_macro(source, name)) set_macro(source, name, values);
  }
  return source;
}

BareKernel Lab::read_kernel(const std::filesystem::path& path, const Overrides& overrides,
                            const Overlay& overlay, const RunOptions& options, const std::stop_token& stop) {
  const State::Turn turn(*state_, options, stop);
  Overrides rest = overrides;
  BareKernel kernel{read_bare(turn.session, path, rest, overlay, options.devices)};
  if (kernel.reading.built_by.empty() || kernel.reading.kernels.empty()) return kernel;
  for (Guess& guess : guess_launches(kernel.reading, rest))
    kernel.guesses.push_back(to_experiment(std::move(guess)));
  return kernel;
}

std::vector<KernelSignature> Lab::signatures(const Experiment& experiment, const RunOptions& options,
                                             const std::stop_token& stop) {
  const State::Turn turn(*state_, options, stop);
  const std::vector<BuildResult> builds =
      build_experiment(turn.session, experiment, state_->fleet.choose(options.devices), true);
  if (stop.stop_requested()) throw Cancelled();
  return builds.empty() ? std::vector<KernelSignature>{} : builds.back().kernels;
}

Experiment Lab::fit(const Experiment& experiment, const KernelSignature& kernel,
                    const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  return fit_sizes(turn.session, experiment, kernel);
}

void Lab::bind_macros(Experiment& experiment, const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  bind_tuning(turn.session, experiment);
}

Build Lab::generate_code(const Experiment& experiment, const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  return list_code(turn.session, experiment);
}

void Lab::read_headers(Experiment& experiment, const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  add_all_headers(turn.session, experiment);
}

std::vector<BuildResult> Lab::build(const Experiment& experiment, const RunOptions& options,
                                    const std::stop_token& stop) {
  try {
    const State::Turn turn(*state_, options, stop);
    return build_experiment(turn.session, experiment, state_->fleet.choose(options.devices));
  } catch (const Cancelled&) {
    return {};
  }
}

Proposal Lab::propose_tuning(Experiment experiment, const Overrides& overrides, const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  return kl::propose_tuning(turn.session, std::move(experiment), overrides);
}

Results Lab::run(const std::vector<Experiment>& experiments, const RunOptions& options,
                 const RunObserver& observer, const std::stop_token& stop) {
  try {
    const State::Turn turn(*state_, options, stop, observer.progress);
    return run_experiments(turn.session, experiments, options, observer);
  } catch (const Cancelled&) {
    return {};
  }
}

std::vector<BufferData> Lab::outputs(const Experiment& experiment, const Cell& cell,
                                     const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  const Route& route = *state_->fleet.route(state_->fleet.choose({cell.device}).front().id);
  ProblemData data(experiment, cell.problem, stop);
  require_prepared(turn.session, data);
  Trial trial(turn.session, route, data, cell);
  trial.launch_only();
  return changed_outputs(trial, experiment);
}

std::vector<BufferData> Lab::expected_outputs(const Experiment& whole, const Cell& cell,
                                              const std::stop_token& stop) {
  const Experiment experiment = for_problem(whole, cell.problem);
  const State::Turn turn(*state_, {}, stop);
  ProblemData data(experiment, cell.problem, stop);
  require_prepared(turn.session, data);
  std::vector<BufferData> outputs;
  for (std::size_t i = 0; i < experiment.buffers.size(); ++i) {
    if (experiment.buffers[i].expected) outputs.push_back(data.expected(i));
  }
  const std::unique_ptr<Trial> reference = launch_reference(turn.session, data);
  if (!reference || !reference->running()) return outputs;
  for (BufferData& output : changed_outputs(*reference, experiment)) {
    if (find_named(outputs, output.name) == nullptr) outputs.push_back(std::move(output));
  }
  return outputs;
}

std::vector<CheckResult> Lab::check(const Experiment& experiment, const Cell* cell, const RunOptions& options,
                                    const std::stop_token& stop,
                                    const std::function<void(const Progress&)>& progress) {
  try {
    const State::Turn turn(*state_, options, stop);
    return check_experiment(turn.session, experiment, cell, options.budget_seconds.value_or(checking_seconds),
                            announcer(progress));
  } catch (const Cancelled&) {
    return {};
  }
}

std::vector<Profile> Lab::profile(const Experiment& experiment, const Cell* cell, const std::string& gpu,
                                  const RunOptions& options, const std::stop_token& stop,
                                  const std::function<void(const Progress&)>& progress) {
  try {
    const State::Turn turn(*state_, options, stop);
    const std::vector<Device> devices = state_->fleet.choose(options.devices);
    const Profiling profiling{.gpu = choose_gpu(gpu, devices),
                              .seconds = options.budget_seconds.value_or(profiling_seconds),
                              .finds_registers = true,
                              .samples_cpu = std::ranges::count(devices, DeviceType::cpu, &Device::type) > 0};
    return profile_experiment(turn.session, experiment, cell, profiling, announcer(progress));
  } catch (const Cancelled&) {
    return {};
  }
}

Trace Lab::trace(const Experiment& experiment, const Cell* cell, const TraceRequest& request,
                 const RunOptions& options, const std::stop_token& stop) {
  const State::Turn turn(*state_, options, stop);
  return trace_experiment(turn.session, experiment, cell, request,
                          options.budget_seconds.value_or(checking_seconds));
}

}  // namespace kl
