#pragma once

#include "core/model/results.h"

namespace kl::cli {

/// For a bare kernel, what was guessed about its launch.
void print_assumptions(const Experiment& experiment);

/// For each experiment: its table, its failures with their logs, what its kernels printed, and its
/// conclusions.
void print_results(const Results& results);

}  // namespace kl::cli
