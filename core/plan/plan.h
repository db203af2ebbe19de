#pragma once

#include <string>
#include <vector>

#include "core/model/cell.h"
#include "core/model/device.h"
#include "core/model/experiment.h"
#include "core/model/job.h"

namespace kl {

/// The experiment's cells on these devices and compilers, those of one problem together. A cell that is known
/// not to fit its device is `skipped`; the others are `cancelled`. Every expression is evaluated, so a
/// mistake throws Error before anything runs. Of an experiment that is searched, these are only the starting
/// points.
std::vector<Cell> plan_cells(const Experiment& experiment, const std::vector<Device>& devices,
                             const std::vector<Machine>& machines);

/// The cells of one variant or baseline with these values: one for each flag set, device and count of cores.
std::vector<Cell> plan_row(const Experiment& experiment, const std::vector<Device>& devices,
                           const std::vector<Machine>& machines, const std::string& variant,
                           const Values& problem, const Values& tuning);

/// Why a flag set or variant does not apply to the device, or "".
std::string unmet(const Condition& condition, const Device& device);

/// Why the device cannot launch the job, or "". `kernels` adds the limits that are known only after a build.
std::string misfit(const Job& job, const Device& device, const std::vector<KernelResources>& kernels = {});

bool can_compile(const Device& compiler, const Baseline& baseline);

std::uint64_t total_bytes(const std::vector<BufferSpec>& buffers);

}  // namespace kl
