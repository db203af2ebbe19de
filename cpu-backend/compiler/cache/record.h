#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kl::cpu {

/// Several strings as one: each preceded by its length, in eight little-endian bytes.
std::string pack(std::span<const std::string_view> fields);

/// The fields that `pack` joined, as views into `record`; nothing if it is malformed.
std::optional<std::vector<std::string_view>> unpack(std::string_view record);

}  // namespace kl::cpu
