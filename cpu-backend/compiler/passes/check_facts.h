#pragma once

#include "cpu-backend/compiler/ir/context.h"
#include "cpu-backend/compiler/ir/stages.h"

namespace kl::cpu {

/// Under `-kl-check`, makes the entry begin by testing each fact that it was specialised on, against the
/// arguments and sizes that it is really given. This shares no code with `Specialisation::admits`.
void check_facts(Entry& stage, const LaunchContext& context);

}  // namespace kl::cpu
