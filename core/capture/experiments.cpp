#include "core/capture/experiments.h"

#include <fmt/format.h>

#include "core/analysis/program_time.h"
#include "core/capture/rounding.h"
#include "core/exchange/import.h"
#include "core/formats/capture_file.h"
#include "core/model/element_type.h"
#include "core/presentation/wording.h"
#include "core/support/files.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

namespace fs = std::filesystem;

/// The kernels that matter: at most this many, each with at least this share of the kernels' time.
constexpr std::size_t usual_top = 10;
constexpr double least_share = 0.01;

std::vector<std::size_t> choose_kernels(const Recording& recording, const KernelChoice& choice) {
  const double total_ns = ProgramTime(recording.capture).kernels.time_ns;
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < recording.capture.work.size(); ++i) {
    const CapturedWork& work = recording.capture.work[i];
    if (work.activity != Activity::kernel) continue;
    if (!choice.kernels.empty() && !has(choice.kernels, work.kernel)) continue;
    const bool matters =
        choice.top ? chosen.size() < *choice.top
                   : !choice.kernels.empty() || (i < usual_top && work.time_ns >= least_share * total_ns);
    // The launch in which a program crashed has no time, and matters most.
    const auto launch = recording.launches.find(i);
    if (matters || (launch != recording.launches.end() && !launch->second.finished)) chosen.push_back(i);
  }
  return chosen;
}

LaunchShape shape_of(const RecordedLaunch& launch, const Step& step) {
  LaunchShape shape{launch.global, launch.local};
  for (std::size_t i = 0; i < launch.args.size(); ++i)
    shape.local_bytes.push_back(step.args[i].kind == Argument::Kind::local ? launch.args[i].number : 0);
  return shape;
}

/// The id of the device that a driver calls by this name, or else the built-in one's.
std::string device_named(const Inventory& inventory, const std::string& name) {
  const auto found = std::ranges::find_if(inventory.devices,
                                          [&](const Device& device) { return contains(device.name, name); });
  return found != inventory.devices.end() ? found->id : builtin_device;
}

void write_experiment(CapturedWork& work, const RecordedLaunch& launch, const fs::path& folder, Lab& lab,
                      const std::stop_token& stop) {
  Imported imported = import_recorded(launch, source_reader(lab, stop));
  allow_for_rounding(imported, device_named(lab.discover(stop), work.device), lab, stop);
  Experiment& experiment = imported.experiment;
  experiment.description = fmt::format("Launch {} of {}, on {}.", format_count(launch.number),
                                       format_count(work.count), work.device);
  const std::map<std::string, fs::path> data = std::exchange(imported.data, {});
  const fs::path path = write_imported(imported, folder);
  // Links, so that the data never takes twice the space that it is allowed.
  for (const auto& [name, from] : data) {
    std::error_code error;
    fs::create_hard_link(from, folder / name, error);
    if (error) write_file_atomically(folder / name, read_file(from));
  }
  work.shape = shape_of(launch, experiment.variants[0].steps[0]);
  for (std::size_t i = 0; i < imported.parameters.size(); ++i) {
    const KernelParameter& parameter = imported.parameters[i];
    // The padding of a 3-vector need not be the same in the experiment.
    if (parameter.kind == KernelParameter::Kind::value && builtin_type(parameter.type) &&
        !parameter.type.ends_with('3'))
      work.numbers.push_back({i, parameter.type, launch.args[i].bytes});
  }
  work.files[path.filename()] = hash_of_file(path);
  for (const auto& file : experiment.files) work.files[file.first] = hash_of_file(folder / file.first);
}

}  // namespace

std::string hash_of_file(const fs::path& file) {
  std::error_code absent;
  return fs::is_regular_file(file, absent) ? content_hash(read_file(file)) : "";
}

Capture write_experiments(Recording recording, const KernelChoice& choice, const fs::path& folder, Lab& lab,
                          const std::stop_token& stop, const std::function<void(const Progress&)>& progress) {
  const std::vector<std::size_t> chosen = choose_kernels(recording, choice);
  Capture& capture = recording.capture;
  std::vector<std::string> kernels;
  for (std::size_t i = 0; i < capture.work.size(); ++i) {
    if (!has(chosen, i)) capture.work[i].obstacle.clear();
    if (!capture.work[i].kernel.empty()) kernels.push_back(capture.work[i].kernel);
  }
  for (const std::string& name : choice.kernels) {
    if (!has(kernels, name))
      capture.warnings.push_back(
          fmt::format("the program launched no kernel '{}'{}", name, suggestion(name, kernels)));
  }
  for (std::size_t done = 0; done < chosen.size(); ++done) {
    CapturedWork& work = capture.work[chosen[done]];
    const auto launch = recording.launches.find(chosen[done]);
    if (launch == recording.launches.end()) {
      if (!work.obstacle.empty()) continue;
      work.obstacle = choice.launch > 0
                          ? fmt::format("no process launched it {}", count_of(choice.launch, "time"))
                          : "the program ended before its data could be read";
      continue;
    }
    progress({"Writing the experiment of " + work.name, done, chosen.size()});
    std::error_code ignored;
    try {
      // An earlier attempt was interrupted, and the user may have edited what it wrote.
      if (fs::exists(folder / work.name / "experiment.toml", ignored)) {
        const TemporaryFolder scratch;
        write_experiment(work, launch->second, scratch.path(), lab, stop);
      } else {
        write_experiment(work, launch->second, folder / work.name, lab, stop);
      }
    } catch (const Error& error) {
      work.obstacle = error.what();
    }
  }
  save_capture(capture, folder / capture_file_name);
  return std::move(capture);
}

}  // namespace kl
