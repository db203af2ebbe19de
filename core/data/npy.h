#pragma once

#include <string>
#include <string_view>

#include "core/model/buffer_data.h"

namespace kl {

/// A NumPy file of either byte order and either axis order, as scalars or records in C order. Throws Error
/// naming `file`.
BufferData parse_npy(std::string_view bytes, const std::string& file);

/// Vectors gain a last axis; structs become records.
std::string to_npy(const BufferData& data);

}  // namespace kl
