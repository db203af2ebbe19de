#pragma once

#include "core/protocol/messages.h"

namespace kl {

/// Gives one machine's devices and compilers their ids, which end in `suffix`. An id comes from the
/// platform's name, never from a version. Where drivers share a platform, an installed one keeps the plain id
/// and the others add the folder that tells them apart: "pocl", "pocl-nightly".
void assign_ids(protocol::Survey& survey, const std::string& suffix);

}  // namespace kl
