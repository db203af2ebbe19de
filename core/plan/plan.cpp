#include "core/plan/plan.h"

#include <algorithm>
#include <cmath>

#include "core/experiment/expression.h"
#include "core/experiment/validate.h"
#include "core/formats/spirv_text.h"
#include "core/plan/configurations.h"
#include "core/plan/job.h"
#include "core/plan/sweep.h"
#include "core/support/limits.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// Copies of a cell's buffers in a machine's memory: the inputs, the device's own, and what is read back.
constexpr std::uint64_t host_copies = 3;

std::string launch_misfit(const LaunchSpec& launch, const Device& device, const KernelResources* kernel) {
  double items = 1;
  for (std::size_t d = 0; d < launch.local.size(); ++d) {
    items *= static_cast<double>(launch.local[d]);
    if (d < device.max_work_item_sizes.size() && launch.local[d] > device.max_work_item_sizes[d]) {
      return "the local size " + std::to_string(launch.local[d]) + " exceeds the device's limit of " +
             std::to_string(device.max_work_item_sizes[d]);
    }
  }
  const std::uint64_t limit = kernel != nullptr ? kernel->max_work_group_size : device.max_work_group_size;
  if (!launch.local.empty() && items > static_cast<double>(limit)) {
    return "a work-group of " + format_exact(items) + " exceeds the limit of " + std::to_string(limit) +
           " for " + launch.kernel + " on this device";
  }
  std::uint64_t local_bytes = kernel != nullptr ? kernel->local_bytes : 0;
  for (const ArgumentSpec& argument : launch.args) {
    if (argument.kind == ArgumentSpec::Kind::local) local_bytes += argument.number;
  }
  if (local_bytes <= device.local_memory_bytes) return "";
  return launch.kernel + " needs " + format_bytes(local_bytes) + " of local memory; the device has " +
         format_bytes(device.local_memory_bytes);
}

/// In a sweep, a local size that does not divide the global size is only a combination to pass over.
std::string uneven_groups(const Job& job) {
  for (const LaunchSpec& launch : job.launches) {
    for (std::size_t d = 0; d < launch.local.size(); ++d) {
      if (launch.global[d] % launch.local[d] == 0) continue;
      return "the local size " + std::to_string(launch.local[d]) + " does not divide the global size " +
             std::to_string(launch.global[d]);
    }
  }
  return "";
}

std::optional<double> work_count(const Expression& own, const Expression& shared, const Values& scope) {
  const Expression& expression = own.empty() ? shared : own;
  if (expression.empty()) return std::nullopt;
  const double value = evaluate(expression, scope);
  if (!std::isfinite(value) || value < 0)
    throw Error(expression.location, expression.key, "expected a count that is finite and not negative");
  return value;
}

/// `name` is an extension, an OpenCL C feature such as "__opencl_c_subgroups", or "SPIR-V".
bool supports(const Device& device, const std::string& name) {
  const auto reported = [&](const char* property) {
    const auto found = device.properties.find(property);
    return found == device.properties.end() ? "" : found->second;
  };
  if (name == "SPIR-V") return contains(reported("CL_DEVICE_IL_VERSION"), name);
  return device.has_extension(name) || contains_word(reported("CL_DEVICE_OPENCL_C_FEATURES"), name);
}

class Planner {
public:
  Planner(const Experiment& experiment, const std::vector<Device>& devices,
          const std::vector<Machine>& machines)
      : experiment_(experiment), devices_(devices), machines_(machines) {}

  std::vector<Cell> run() {
    // First only the count, so that too large a sweep is refused before its cells take memory.
    const std::vector<Values> problems = problem_values(experiment_);
    std::size_t count = 0;
    for_each_row(problems, [&](const auto& variant, const Values&, const std::vector<Values>& tunings) {
      for (const Device& device : devices_)
        count += runs_on(variant, device)
                     ? tunings.size() * flags_of(variant).size() * unit_counts(device, true).size()
                     : 0;
      if (count > limits::cells) refuse_cell_count(experiment_.name);
    });
    bool any_row = false;
    for_each_row(problems, [&](const auto& variant, const Values& problem,
                               const std::vector<Values>& tunings) {
      any_row = any_row || !tunings.empty();
      for (const Values& tuning : tunings)
        add_row(
            variant,
            {.experiment = experiment_.name, .variant = variant.name, .problem = problem, .tuning = tuning},
            tunings.size() > 1);
    });
    if (!any_row) refuse_constraints(experiment_);
    return std::move(cells_);
  }

  std::vector<Cell> row(const std::string& name, const Values& problem, const Values& tuning) {
    Cell cell{.experiment = experiment_.name, .variant = name, .problem = problem, .tuning = tuning};
    if (const Variant* variant = find_named(experiment_.variants, name)) {
      add_row(*variant, std::move(cell), !tuning.empty());
    } else {
      add_row(*find_named(experiment_.baselines, name), std::move(cell), true);
    }
    return std::move(cells_);
  }

private:
  template <class Visit>
  void for_each_row(const std::vector<Values>& problems, const Visit& visit) const {
    std::map<std::string, std::vector<std::string>> used;
    for (const Variant& variant : experiment_.variants)
      used[variant.name] = tuning_used(experiment_, variant);
    for (const Baseline& baseline : experiment_.baselines)
      used[baseline.name] = tuning_used(experiment_, baseline);
    for (const Values& problem : problems) {
      for (const Variant& variant : experiment_.variants)
        visit(variant, problem, tuning_values(experiment_, problem, used[variant.name], variant.constraints));
      for (const Baseline& baseline : experiment_.baselines) {
        if (baseline.timed)
          visit(baseline, problem,
                tuning_values(experiment_, problem, used[baseline.name], baseline.constraints));
      }
    }
  }

  static bool runs_on(const Variant& /*variant*/, const Device& device) {
    return device.type != DeviceType::native;
  }
  static bool runs_on(const Baseline& baseline, const Device& device) {
    return can_compile(device, baseline);
  }
  const std::vector<FlagSet>& flags_of(const Variant& /*variant*/) const { return experiment_.flags; }
  static const std::vector<FlagSet>& flags_of(const Baseline& baseline) { return baseline.flags; }

  std::vector<std::optional<int>> unit_counts(const Device& device, bool parallel) const {
    const Measure& measure = experiment_.measure;
    std::vector<std::optional<int>> counts;
    if (parallel && (device.type == DeviceType::cpu || device.type == DeviceType::native)) {
      for (int units = 1; measure.sweep_compute_units && units < device.compute_units; units *= 2)
        counts.emplace_back(units);
      if (measure.sweep_compute_units) counts.emplace_back(device.compute_units);
      for (const int units : measure.compute_units) {
        if (!has(counts, units)) counts.emplace_back(units);
      }
    }
    if (counts.empty()) counts.emplace_back();
    return counts;
  }

  std::string machine_misfit(const Cell& cell, const Job& job, const Device& device) const {
    if (!device.unavailable.empty()) return device.unavailable;
    if (cell.threads > device.compute_units)
      return "the device has only " + std::to_string(device.compute_units) + " compute units";
    if (cell.compute_units && cell.threads < device.compute_units && !device.partitionable)
      return "the driver cannot run on fewer compute units";
    const Machine* machine = find_named(machines_, device.machine);
    const std::uint64_t bytes = total_bytes(job.buffers);
    if (machine != nullptr && bytes > machine->memory_bytes / host_copies) {
      return "the buffers take " + format_bytes(bytes) + ", and the limit is a third of the machine's " +
             format_bytes(machine->memory_bytes);
    }
    return misfit(job, device);
  }

  template <class Recipe>
  void add_cells(const Recipe& variant, Cell cell, const Job& job, const Condition& only,
                 const std::string& reason) {
    const bool parallel = cell.threading != Threading::serial;
    for (const FlagSet& set : flags_of(variant)) {
      cell.flag_set = set.name;
      cell.flags = set.options;
      for (const Device& device : devices_) {
        if (!runs_on(variant, device)) continue;
        for (const std::optional<int> units : unit_counts(device, parallel)) {
          cell.device = device.id;
          cell.compute_units = units;
          cell.threads = parallel ? units.value_or(device.compute_units) : 1;
          cell.message = unmet(only, device);
          if (cell.message.empty()) cell.message = unmet(set.only, device);
          if (cell.message.empty())
            cell.message = reason.empty() ? machine_misfit(cell, job, device) : reason;
          cell.status = cell.message.empty() ? Status::cancelled : Status::skipped;
          cells_.push_back(cell);
        }
      }
    }
  }

  void add_row(const Variant& variant, Cell cell, bool swept) {
    const Values scope = full_scope(experiment_, cell.problem, cell.tuning);
    const Schedule schedule(experiment_, variant.steps, scope);
    const Job& job = schedule.outline();
    build_options(experiment_, variant, "", scope);
    if (const auto first =
            std::ranges::find_if(job.launches, [](const auto& l) { return !l.kernel.empty(); });
        first != job.launches.end()) {
      cell.global = first->global;
      cell.local = first->local;
    }
    cell.launches = job.sequence.size();
    cell.flops = work_count(variant.work.flops, experiment_.work.flops, scope);
    cell.bytes = work_count(variant.work.bytes, experiment_.work.bytes, scope);
    Condition only = variant.only;
    if (is_spirv_source(variant.source.empty() ? experiment_.source : variant.source))
      only.extensions.emplace_back("SPIR-V");
    add_cells(variant, std::move(cell), job, only, swept ? uneven_groups(job) : "");
  }

  void add_row(const Baseline& baseline, Cell cell, bool /*swept*/) {
    const Values scope = full_scope(experiment_, cell.problem, cell.tuning);
    build_options(experiment_, baseline, "", scope);
    cell.threading = baseline.threading;
    cell.launches = 1;
    cell.flops = work_count({}, experiment_.work.flops, scope);
    cell.bytes = work_count({}, experiment_.work.bytes, scope);
    add_cells(baseline, std::move(cell), baseline_job(experiment_, baseline, scope, 1), {}, "");
  }

  const Experiment& experiment_;
  const std::vector<Device>& devices_;
  const std::vector<Machine>& machines_;
  std::vector<Cell> cells_;
};

}  // namespace

std::vector<Cell> plan_cells(const Experiment& experiment, const std::vector<Device>& devices,
                             const std::vector<Machine>& machines) {
  if (experiment.measure.searches() || is_too_large_to_sweep(experiment))
    return starting_cells(experiment, devices, machines);
  return Planner(experiment, devices, machines).run();
}

std::vector<Cell> plan_row(const Experiment& experiment, const std::vector<Device>& devices,
                           const std::vector<Machine>& machines, const std::string& variant,
                           const Values& problem, const Values& tuning) {
  return Planner(experiment, devices, machines).row(variant, problem, tuning);
}

std::string unmet(const Condition& condition, const Device& device) {
  // "nvidia" also means nvidia.2 and nvidia@server.
  const std::string family = device.id.substr(0, device.id.find_first_of(".@"));
  const auto names_it = [&](const std::string& name) {
    return name == device.id || name == family || name == to_string(device.type);
  };
  if (!condition.devices.empty() && std::ranges::none_of(condition.devices, names_it))
    return "it is only for " + join(condition.devices, ", ");
  for (const std::string& extension : condition.extensions) {
    if (!supports(device, extension)) return "the device lacks " + extension;
  }
  return "";
}

std::string misfit(const Job& job, const Device& device, const std::vector<KernelResources>& kernels) {
  if (device.type == DeviceType::native) return "";
  for (const BufferSpec& buffer : job.buffers) {
    if (buffer.image_order != 0 && !device.images) return "the device has no images";
    if (buffer.bytes <= device.max_allocation_bytes) continue;
    return "'" + buffer.name + "' takes " + format_bytes(buffer.bytes) +
           "; the device's limit for a buffer is " + format_bytes(device.max_allocation_bytes);
  }
  if (total_bytes(job.buffers) > device.global_memory_bytes) {
    return "the buffers take " + format_bytes(total_bytes(job.buffers)) + "; the device has " +
           format_bytes(device.global_memory_bytes);
  }
  for (const LaunchSpec& launch : job.launches) {
    const auto kernel = std::ranges::find(kernels, launch.kernel, &KernelResources::kernel);
    if (std::string reason = launch_misfit(launch, device, kernel != kernels.end() ? &*kernel : nullptr);
        !reason.empty())
      return reason;
  }
  return "";
}

bool can_compile(const Device& compiler, const Baseline& baseline) {
  const std::string name = std::filesystem::path(compiler.name).filename().string();
  const bool for_fortran = contains(name, "fort") || contains(name, "flang") || name.starts_with("ifx");
  return compiler.type == DeviceType::native && for_fortran == (language_of(baseline) == Language::fortran);
}

std::uint64_t total_bytes(const std::vector<BufferSpec>& buffers) {
  std::uint64_t total = 0;
  for (const BufferSpec& buffer : buffers) total += buffer.bytes;
  return total;
}

}  // namespace kl
