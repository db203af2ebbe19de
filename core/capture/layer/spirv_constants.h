#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace kl::layer {

/// The SPIR-V module with these values, by id, as the defaults of its specialisation constants.
std::string with_constants(std::string module, const std::map<std::uint32_t, std::string>& values);

}  // namespace kl::layer
