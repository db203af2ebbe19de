#pragma once

#include "core/model/buffer_data.h"

namespace kl {

/// The elements in order of their components, NaNs last: how buffers that may come in any order are compared.
BufferData sorted(const BufferData& data);

}  // namespace kl
