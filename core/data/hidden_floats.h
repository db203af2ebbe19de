#pragma once

#include <optional>
#include <string_view>

#include "core/model/element_type.h"

namespace kl {

/// Whether bytes that a kernel takes through a pointer to char look like floats or doubles. Words that are
/// zero, or the same in `ignored` if that is given, say nothing.
std::optional<Scalar> hidden_floats(std::string_view bytes, std::string_view ignored = {});

}  // namespace kl
