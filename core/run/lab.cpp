#include "core/run/lab.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "core/experiment/expression.h"
#include "core/formats/gpu_catalogue.h"
#include "core/formats/results_file.h"
#include "core/run/build/build_only.h"
#include "core/run/guess/guess.h"
#include "core/run/inspect/check.h"
#include "core/run/inspect/launches.h"
#include "core/run/inspect/profile.h"
#include "core/run/launch/headers.h"
#include "core/run/launch/setup.h"
#include "core/run/run.h"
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
          [&](const std::string& activity) {
            if (progress) progress({activity});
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

struct Signatures {
  bool built = false;
  std::vector<KernelSignature> kernels;  ///< Only their names, when no device builds the source.
};

/// The built-in device comes first even when it is not chosen, since only it can say what a typedef means.
Signatures read_signatures(const Session& session, const Experiment& experiment, const RunOptions& options) {
  std::vector<Device> devices = session.fleet.choose(options.devices);
  if (const Route* builtin = session.fleet.route("builtin");
      builtin != nullptr && !options.devices.empty() && !has(options.devices, "builtin")) {
    devices.insert(devices.begin(), builtin->device);
  }
  const std::vector<BuildResult> builds = build_experiment(session, experiment, devices, true);
  if (session.stop.stop_requested()) throw Cancelled();
  if (builds.empty()) return {};
  Signatures found{builds.back().status == Status::ok, builds.back().kernels};
  if (!found.built) {
    for (const KernelOutline& kernel : builds.front().outline.kernels) found.kernels.push_back({kernel.name});
  } else if (builds.back().outline.kernels.empty()) {
    add_outlines(found.kernels, builds.front().outline);
  }
  return found;
}

/// With the first value of each --set that may be a macro.
Experiment with_macros(Experiment source, const std::vector<std::string>& sets) {
  for (const std::string& text : sets) {
    const auto [name, values] = split_assignment(text);
    if (could_be_macro(source, name)) source.defines.push_back({name, parse_sweep(values).front()});
  }
  return source;
}

/// Which of the NAME=VALUE texts are for this kernel, when a file has several.
std::vector<std::string> meant_for(const KernelSignature& kernel, const std::vector<KernelSignature>& all,
                                   std::vector<std::string> texts) {
  std::erase_if(texts, [&](const std::string& text) {
    const std::string name = split_assignment(text).first;
    const auto takes_it = [&](const KernelSignature& other) {
      return find_named(other.parameters, name) != nullptr;
    };
    return !takes_it(kernel) && std::ranges::any_of(all, takes_it);
  });
  return texts;
}

std::vector<Experiment> guess_experiments(const Experiment& source, Signatures signatures,
                                          Overrides overrides) {
  auto& [built, kernels] = signatures;
  if (!built) {
    // Every cell will fail to build and show its log, whatever the arguments.
    if (is_identifier(overrides.kernel)) kernels = {{overrides.kernel}};
    kernels.resize(1, {"kernel"});
    overrides = {.flags = overrides.flags};
  }
  if (kernels.empty())
    throw Error({source.path.string()}, "", "the file has no kernel; declare one with 'kernel void'");
  const bool several = kernels.size() > 1;
  std::vector<std::string> wanted = std::exchange(overrides.variants, {});
  if (!overrides.kernel.empty()) wanted = {overrides.kernel};
  for (const std::string& name : wanted) {
    if (find_named(kernels, name) == nullptr)
      throw Error({source.path.string()}, "",
                  "there is no kernel '" + valid_utf8(name) + "'" + suggestion(name, names_of(kernels)));
  }
  std::erase_if(kernels,
                [&](const KernelSignature& kernel) { return !wanted.empty() && !has(wanted, kernel.name); });
  std::vector<Experiment> experiments;
  for (const KernelSignature& kernel : kernels) {
    Experiment named = source;
    if (several) named.name += "." + kernel.name;
    Overrides own = overrides;
    own.args = meant_for(kernel, kernels, overrides.args);
    own.sets = meant_for(kernel, kernels, overrides.sets);
    experiments.push_back(guess_experiment(named, kernel, own));
    if (!built) experiments.back().assumptions.clear();
  }
  return experiments;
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
  const std::filesystem::path path = unsaved ? std::filesystem::path(target) : resolve_target(target);
  const std::string extension = lower_case(path.extension().string());
  std::vector<Experiment> experiments;
  if (extension == ".json") {
    experiments = load_results(path).experiments;
    if (experiments.empty()) throw Error({path.string()}, "", "the results hold no experiment to run again");
    for (Experiment& experiment : experiments) apply_overrides(experiment, overrides);
    return experiments;
  }
  if (extension == ".toml") {
    Experiment& experiment = experiments.emplace_back(load_experiment(path, overlay));
    // A flag set's -I can reach further headers, and a --set may name a macro of those.
    set_flags(experiment, overrides.flags);
    read_headers(experiment, stop);
    apply_overrides(experiment, overrides);
    return experiments;
  }
  const Experiment source = open_source(path, {.flags = overrides.flags}, overlay, stop);
  const State::Turn turn(*state_, options, stop);
  Signatures signatures = read_signatures(turn.session, source, options);
  // A --set in capitals may be a macro that the source needs, or a parameter that a macro would break.
  if (!signatures.built && !overrides.sets.empty())
    signatures = read_signatures(turn.session, with_macros(source, overrides.sets), options);
  return guess_experiments(source, signatures, overrides);
}

Experiment Lab::open_source(const std::filesystem::path& path, const Overrides& overrides,
                            const Overlay& overlay, const std::stop_token& stop) {
  Experiment source = load_source(path, overlay);
  set_flags(source, overrides.flags);
  read_headers(source, stop);
  return with_macros(std::move(source), overrides.sets);
}

void Lab::read_headers(Experiment& experiment, const std::stop_token& stop) {
  const State::Turn turn(*state_, {}, stop);
  add_all_headers(turn.session, experiment);
}

std::vector<KernelSignature> Lab::signatures(const Experiment& experiment, const RunOptions& options,
                                             const std::stop_token& stop) {
  const State::Turn turn(*state_, options, stop);
  const Signatures found = read_signatures(turn.session, experiment, options);
  return found.built ? found.kernels : std::vector<KernelSignature>{};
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

std::vector<BufferData> Lab::expected_outputs(const Experiment& experiment, const Cell& cell,
                                              const std::stop_token& stop) {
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
