#pragma once

#include <map>
#include <string>

#include "core/analysis/analysis.h"

/// Results in other tools' formats. Cells that never ran are left out.
namespace kl {

/// T4 tuning results, with times in milliseconds. Throws Error unless the cells are of one experiment and
/// device.
std::string to_t4(const Analysis& analysis, const Cells& cells);

/// Google Benchmark's JSON, with one repetition for each sample, and their aggregates. On several devices, a
/// name includes the device; on one it does not, so that two devices' files can be compared.
std::string to_google_benchmark(const Analysis& analysis, const Cells& cells);

}  // namespace kl
