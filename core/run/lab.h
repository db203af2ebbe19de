#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "core/experiment/overrides.h"
#include "core/formats/experiment_file.h"
#include "core/formats/results_file.h"
#include "core/model/buffer_data.h"
#include "core/model/device.h"
#include "core/model/findings.h"
#include "core/model/profile.h"
#include "core/model/proposal.h"
#include "core/model/results.h"
#include "core/model/settings.h"
#include "core/model/source_reading.h"

namespace kl {

struct RunOptions {
  /// Ids of devices and compilers; empty is all. A baseline that is the reference checks the outputs either
  /// way.
  std::vector<std::string> devices;
  std::optional<double> timeout_seconds;  ///< Replaces the settings'.
  std::optional<double> budget_seconds;   ///< Replaces the experiments'.
  bool cold = false;                      ///< Defeats drivers' build caches.
  std::filesystem::path save_to;          ///< If set, saved as cells finish and at the end.
  std::filesystem::path outputs_folder;   ///< If set, every cell's outputs are written there as .npy.
  /// Its finished cells are kept, those outside this run too, where nothing that decided them has changed.
  std::shared_ptr<const Results> resume;
  Audience audience = Audience::anyone;  ///< Of the saved file.
  bool guided = true;                    ///< False makes searches choose at random, for benchmarks.
};

/// How the warning starts that says why `save_to` could not be written.
inline constexpr std::string_view not_saved = "The results were not saved: ";

struct Progress {
  std::string activity;  ///< "Building tiled on pocl", "Waiting in Slurm's queue for gpu1".
  std::size_t finished = 0;
  std::size_t total = 0;  ///< 0 when it is not known, as in a search.
  double fraction = 0;
  std::optional<double> seconds_left;
  bool is_queued = false;  ///< For a remote machine.
};

/// Each may be empty. They are called one at a time, on any thread, and must not call the Lab.
struct RunObserver {
  /// Once, first: every cell in its final place, still `cancelled` or already `skipped`.
  std::function<void(const Results&)> planned;
  std::function<void(const Progress&)> progress;
  /// A cell's new state: after its verifying launch (with a first sample), now and then while sampled, and
  /// when finished. A search announces each new cell here, with the index after the last.
  std::function<void(std::size_t index, const Cell&, bool finished)> cell;
};

struct BareKernel {
  SourceReading reading;
  std::vector<Experiment> guesses;
};

/// The engine. It keeps a warm worker process for each driver, and replaces one that fails.
///
/// Every call blocks and may come from any thread. Calls take turns, so nothing disturbs a measurement; one
/// that waits its turn still obeys its stop token. Bad input throws Error. A stop takes effect within a
/// second: run, build, check and profile then return what they have, and the others throw Cancelled.
class Lab {
public:
  explicit Lab(Settings settings = {});
  ~Lab();

  /// Finds the devices on the first call, in parallel, and remembers them. New settings need a new Lab.
  Inventory discover(const std::stop_token& stop = {},
                     const std::function<void(const Progress&)>& progress = {});

  /// The experiments that a TARGET means, with overrides applied: one for a .toml, a library name or a .cl
  /// file with an experiment beside it, and all those of a results file. The launches of a bare .cl file are
  /// guessed and tried, which runs its kernels; one that no device builds gives cells that fail to build.
  std::vector<Experiment> open(const std::string& target, const Overrides& overrides = {},
                               const Overlay& overlay = {}, const RunOptions& options = {},
                               const std::stop_token& stop = {});

  /// A bare source with no launch, and as much of the overrides as a build needs: the flag sets, and the
  /// first value of each macro.
  Experiment open_source(const std::filesystem::path& path, const Overrides& overrides = {},
                         const Overlay& overlay = {}, const std::stop_token& stop = {});

  /// Adds to `files` the headers that any build may read, for showing or copying them. Builds need no such
  /// call.
  void read_headers(Experiment& experiment, const std::stop_token& stop = {});

  /// What a bare file needs in order to build, and an untried launch for each kernel. Runs no kernel.
  BareKernel read_kernel(const std::filesystem::path& path, const Overrides& overrides = {},
                         const Overlay& overlay = {}, const RunOptions& options = {},
                         const std::stop_token& stop = {});

  /// The kernels of the experiment's main source, from the first chosen device that builds it (else empty).
  std::vector<KernelSignature> signatures(const Experiment& experiment, const RunOptions& options = {},
                                          const std::stop_token& stop = {});

  /// The experiment with the sizes that a watched run shows its first launch, of `kernel`, to need.
  Experiment fit(const Experiment& experiment, const KernelSignature& kernel,
                 const std::stop_token& stop = {});

  /// Makes tuning parameters set the macros of their names, as open() does. Needs read_headers first.
  void bind_macros(Experiment& experiment, const std::stop_token& stop = {});

  /// The built-in driver's code for the first variant's kernels, for any launch. Runs no kernel.
  Build generate_code(const Experiment& experiment, const std::stop_token& stop = {});

  /// Builds each source with each flag set and the first -D values, on each chosen device. Runs nothing.
  std::vector<BuildResult> build(const Experiment& experiment, const RunOptions& options = {},
                                 const std::stop_token& stop = {});

  /// The experiment as a search, with values to try for whatever looks worth tuning and the `overrides` did
  /// not settle. It launches the kernels a few times on the built-in driver.
  Proposal propose_tuning(Experiment experiment, const Overrides& overrides = {},
                          const std::stop_token& stop = {});

  /// Builds, verifies and measures.
  Results run(const std::vector<Experiment>& experiments, const RunOptions& options = {},
              const RunObserver& observer = {}, const std::stop_token& stop = {});

  /// Launches the cell once more and returns the buffers that it writes. Throws Error when that fails.
  std::vector<BufferData> outputs(const Experiment& experiment, const Cell& cell,
                                  const std::stop_token& stop = {});
  /// The expected data or the reference baseline's outputs for the cell's problem; empty when it has neither.
  std::vector<BufferData> expected_outputs(const Experiment& experiment, const Cell& cell,
                                           const std::stop_token& stop = {});

  // The next three use the built-in driver's watched run, whichever devices are chosen. Each takes a `cell`
  // for its variant, values and flags alone.

  /// Looks for faults in each variant with the first parameter values, or only in `cell`.
  std::vector<CheckResult> check(const Experiment& experiment, const Cell* cell = nullptr,
                                 const RunOptions& options = {}, const std::stop_token& stop = {},
                                 const std::function<void(const Progress&)>& progress = {});
  /// Profiles each different launch, or only `cell`'s. An empty `gpu` is the installed one, or else sm_90.
  std::vector<Profile> profile(const Experiment& experiment, const Cell* cell = nullptr,
                               const std::string& gpu = "", const RunOptions& options = {},
                               const std::stop_token& stop = {},
                               const std::function<void(const Progress&)>& progress = {});
  /// One work-item's path, by default in the first variant. Throws Error when there is none.
  Trace trace(const Experiment& experiment, const Cell* cell, const TraceRequest& request,
              const RunOptions& options = {}, const std::stop_token& stop = {});

private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kl
