#pragma once

#include "core/model/signature.h"

/// The values of a guessed launch's integer arguments: by what the kernel does with each, and then by its
/// name.
namespace kl {

bool is_integer(const KernelParameter& parameter);

struct IntegerGuess {
  std::string value;                     ///< An expression of the extents.
  std::string reason;                    ///< A clause; empty when only its name spoke for the value.
  std::optional<std::size_t> dimension;  ///< The extent that the value is.
};

/// `extents` name the launch's. `row_length` is the side of a matrix that a one-dimensional launch works on.
IntegerGuess guess_integer(const KernelSignature& kernel, const std::string& parameter,
                           const std::vector<Expression>& extents, const std::string& row_length);

}  // namespace kl
