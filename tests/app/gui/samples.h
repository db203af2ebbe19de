#pragma once

#include <string>

#include "tests/app/gui/rig.h"

namespace kl::gui {

inline const std::string doubling_kernel = R"(kernel void twice(global const float* x, global float* y) {
  int i = get_global_id(0);
  y[i] = 2.0f * x[i];
}
)";

// Its host program passes -DREAL=float -DTILE=16.
inline const std::string tiled_kernel = R"(kernel void flip(global const REAL* in, global REAL* out,
                 int width, int height) {
  local REAL tile[TILE][TILE + 1];
  int x = get_local_id(0), y = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;
  tile[y][x] = in[(top + y) * width + left + x];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[(left + y) * height + top + x] = tile[x][y];
}
)";

inline const std::string inverting_kernel =
    R"(kernel void invert(global const uchar4* in, global uchar4* out, int w) {
  int at = get_global_id(1) * w + get_global_id(0);
  out[at] = (uchar4)(255) - in[at];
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
