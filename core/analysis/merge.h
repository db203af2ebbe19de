#pragma once

#include <vector>

#include "core/model/results.h"

namespace kl {

/// Several runs as one matrix.
///  - When they come from several machines, device ids gain the machine's name: "pocl@lab2".
///  - One machine's device under two driver versions stays two devices: "pocl" and "pocl~2".
///  - Experiments of one name but different text or sources stay apart: "nbody" and "nbody~2".
///  - A cell that was run twice keeps its last finished result.
Results merge_results(std::vector<Results> runs);

}  // namespace kl
