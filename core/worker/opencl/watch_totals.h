#pragma once

#include "core/model/watch.h"

/// Adds what one launch showed to what the earlier ones did.
namespace kl::worker {

/// One finding is kept for each kind, pair of lines and memory, and only the first NaN.
void add_findings(std::vector<Finding>& all, std::vector<Finding> found);

/// `scale` is the launch's work-groups over those that were watched.
void add_reaches(std::vector<Reach>& all, std::vector<Reach> reaches, double scale);
void add_counts(KernelCounts& all, const KernelCounts& counts, double scale);

}  // namespace kl::worker
