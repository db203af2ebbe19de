#pragma once

#include <string>

#include "core/model/watch.h"

namespace kl {

/// The message of a finding: both lines, both work-items, the memory and the index.
std::string describe(const Finding& finding);

/// "all 4,096 work-groups", "212 of 4,096 work-groups in 2 of 30 launches".
std::string describe(const Coverage& coverage);

/// "17", or "(3, 5)".
std::string describe(const WorkItem& item);

}  // namespace kl
