#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/model/buffer_data.h"

/// Buffers' contents from .npy, text and raw files. Mistakes throw Error, naming the file.
namespace kl {

/// Whether the name alone says that it is a data file's.
bool is_data_file_name(const std::string& name);

/// A file's numbers as elements of `type`, in the file's own shape. `wanted_bytes`, where the buffer's size
/// is known, decides whether a text of digits is numbers or characters to a buffer of bytes.
BufferData parse_data_file(std::string bytes, const std::string& file, const ElementType& type,
                           std::optional<std::uint64_t> wanted_bytes = {});

/// One to three extents.
std::vector<std::uint64_t> data_file_shape(const std::filesystem::path& path, const ElementType& type);

}  // namespace kl
