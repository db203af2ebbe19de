#pragma once

#include <string>

#include "tests/app/gui/rig.h"

namespace kl::gui {

inline const std::string doubling_kernel = R"(kernel void twice(global const float* x, global float* y) {
  int i = get_global_id(0);
  y[i] = 2.0f * x[i];
}
)";

// An experiment on `source`'s kernel "twice" that takes a moment. `more` is appended to its TOML.
inline std::filesystem::path write_experiment(const Rig& rig, const std::string& source,
                                              const std::string& more = {}) {
  rig.write("a földer/twice.cl", source);
  return rig.write("a földer/twice.toml", R"(# Keep this comment.
format = 1
source = "twice.cl"

[measure]
budget = 0.02

[problem]
n = 4096  # elements

[buffers]
x = { type = "float", count = "n", counting = [0, 1] }
y = { type = "float", count = "n", expected = { expression = "2 * i" } }

[[variants]]
kernel = "twice"
global = ["n"]
)" + more);
}

}  // namespace kl::gui
