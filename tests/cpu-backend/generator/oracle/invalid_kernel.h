#pragma once

#include <stdexcept>

namespace kl::test::oracle {

/// The kernel is outside the oracle's subset of OpenCL C, or does something undefined.
struct InvalidKernel : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace kl::test::oracle
