#pragma once

#include <vector>

#include "core/editing/toml_document.h"
#include "core/model/buffer_data.h"
#include "core/model/experiment.h"

namespace kl {

/// Keeps a cell's outputs as the expected contents of its problem. They are written as .npy files into the
/// folder NAME.reference beside `file`, the experiment NAME.toml, and `document`, its text, is made to name
/// them. Returns the buffers' names. Throws Error for outputs that prove nothing.
std::vector<std::string> keep_as_reference(TomlDocument& document, const std::filesystem::path& file,
                                           const Values& problem, std::vector<BufferData> outputs);

}  // namespace kl
