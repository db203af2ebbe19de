#pragma once

#include "app/report/document.h"
#include "app/report/style.h"
#include "core/analysis/changes.h"

namespace kl::report {

/// Conclusions, charts, measurements, flag effects, failures, build logs, method, machines and source.
/// On `paper` nothing folds, so build logs are cut short unless they are the only section.
Document describe_results(const Analysis& analysis, const Style& style = {}, bool paper = false);

Document describe_changes(const Analysis& before, const Analysis& after, const Changes& changes);

}  // namespace kl::report
