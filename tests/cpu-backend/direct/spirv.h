#pragma once

#include <string>

namespace kl::test {

/// The SPIR-V module that Clang makes of OpenCL C. Throws `std::runtime_error`.
std::string compile_to_spirv(const std::string& source, const std::string& options);

}  // namespace kl::test
