#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/model/experiment.h"

namespace kl {

/// Hints about a kernel's launch, read from its text and that of the functions and macros that it uses.
/// They only steer guesses, so they may be wrong.
class KernelText {
public:
  KernelText(const Experiment& source, const std::string& kernel);

  int dimensions() const;
  bool uses_work_groups() const;
  bool has_loop() const;
  /// Whether `name` is a factor of some product, as a matrix's width is.
  bool multiplies_by(const std::string& name) const;
  bool mentions(const std::string& piece) const;
  /// The extents of its first fixed-size local array, as far as they are plain numbers or macros of them.
  std::vector<std::uint64_t> local_array_extents() const;

private:
  std::string all_;
  std::string used_;
  std::string packed_;  ///< `used_` without white space.
};

/// The names of the kernels that the text declares, for a source that no driver can build.
std::vector<std::string> declared_kernels(const Experiment& source);

}  // namespace kl
