#pragma once

#include "core/model/profile.h"
#include "core/run/launch/worker_cell.h"

namespace kl {

/// The logs of a GPU's driver for one experiment, by source and options. Variants mostly share one build.
using DriverLogs = std::map<std::pair<std::string, std::string>, std::string>;

/// Gives the kernels their registers, spills and assembly: for AMD from the code that LLVM made, and for
/// NVIDIA from an installed GPU's driver or else from ptxas. `kernels` and `counts` are in the same order.
void find_registers(const Session& session, const Experiment& experiment, const Cell& cell, const Gpu& gpu,
                    const std::vector<KernelCounts>& counts, std::vector<KernelProfile>& kernels,
                    DriverLogs& logs);

/// Reads a kernel's figures from what `ptxas -v` prints, as NVIDIA's driver does too. False if they are
/// absent.
bool read_ptxas_log(std::string_view log, KernelProfile& kernel);

}  // namespace kl
