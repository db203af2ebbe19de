#pragma once

#include <filesystem>
#include <vector>

#include "core/model/buffer_data.h"
#include "core/model/results.h"
#include "core/model/signature.h"

namespace kl {

/// The cell's experiment cut down to its variant, whose source becomes the main one: what Lab::signatures
/// needs. Throws Error for a native baseline, or when the results lack the experiment.
Experiment experiment_of_launch(const Results& results, const Cell& cell);

/// Writes a C++ program that repeats the cell, with its CMake file, kernel and data, into a new or empty
/// folder. With no `kernels`, as when nothing can build the source, the program only builds it. It checks the
/// outputs against `expected`, and against the experiment's own expected data.
void write_host_program(const Results& results, const Cell& cell, const std::vector<KernelSignature>& kernels,
                        std::vector<BufferData> expected, const std::filesystem::path& folder);

}  // namespace kl
