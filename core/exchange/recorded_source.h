#pragma once

#include "core/exchange/import.h"

namespace kl {

/// An experiment with the launch's sources, their headers under include/, and their options, but no launch.
Experiment experiment_of_sources(const RecordedLaunch& launch, const SourceReader& reader);

}  // namespace kl
