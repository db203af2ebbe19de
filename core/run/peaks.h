#pragma once

#include "core/model/cell.h"
#include "core/model/device.h"
#include "core/model/experiment.h"

/// A device's peaks are the best rates of an experiment that the lab runs like any other.
namespace kl {

Experiment peaks_experiment(const Device& device);
Peaks peaks_from(const std::vector<Cell>& cells);

}  // namespace kl
