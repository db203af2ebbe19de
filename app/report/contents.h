#pragma once

#include "app/report/document.h"
#include "core/analysis/changes.h"

namespace kl::report {

/// Conclusions, charts, measurements, flag effects, failures, build logs, method, machines and source.
Document describe_results(const Analysis& analysis);

Document describe_changes(const Analysis& before, const Analysis& after, const Changes& changes);

}  // namespace kl::report
