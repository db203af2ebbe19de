#pragma once

#include <string>

namespace kl::test {

inline const std::string twice_source =
    "kernel void twice(global const float* x, global float* y) { y[get_global_id(0)] = 2 * "
    "x[get_global_id(0)]; }\n";

inline const std::string twice_buffers = R"(
buffers.x = { type = "float", count = 256, random = [1, 2] }
buffers.y = { type = "float", count = 256 }
)";

inline std::string variant(const std::string& kernel, const std::string& more = "") {
  return "[[variants]]\nkernel = \"" + kernel + "\"\nglobal = [256]\n" + more + "\n";
}

/// Uses every key of the format.
inline const std::string full_experiment = R"(format = 1
name = "all"
title = "Everything"
description = "Line one.\nLine \"two\"."
question = "tuning"
source = "k.cl"
include_dirs = ["inc"]
seed = 7
constraints = ["n % wg == 0"]
problem = { n = { from = 64, to = 256, factor = 2 }, m = "n / 2" }
tuning = { wg = ["auto", 32, 128], chunk = [1, 4] }
defines = { HALF = "0.5", M = "m" }
flags = { default = "", "very fast" = { options = "-cl-fast-relaxed-math", devices = ["gpu"], requires = ["cl_khr_fp64"] } }
structs = { inner = ["char tag", "float3 at"], outer = ["inner parts[2]", "double mass"] }
work = { flops = "2 * n", bytes = 12 }
measure = { budget = 0.25, precision = 0.1, compute_units = [1, 2], check = 2, launch_costs = true, peaks = true, search = 3, tries = 40 }
images.photo = { order = "R", channel = "unorm_int8", shape = [4, 4], counting = [0, 1] }
prepare = [{ kernel = "setup", global = "n", args = ["a"] }]
[buffers]
a = { type = "outer", count = "n", random = [0, 1], rtol = 1e-3, atol = 0.5, any_order = true }
b = { type = "outer", shape = ["m", 2], expression = "x + y", expected = { file = "b.npy" } }
t = { type = "int", count = "wg + 1", value = 3, scratch = true }
[[variants]]
name = "steps"
description = "Loops."
defines = { M = 1 }
constraints = ["wg < 1000"]
devices = ["cpu"]
work = { flops = 1 }
intended_races = ["l"]
[[variants.steps]]
repeat = 3
counter = "pass"
steps = [
  { kernel = "k", global = ["n"], local = ["wg"], offset = ["pass"], args = { v = [1, 2], l = { local_bytes = 8 }, s = { sampler = { filter = "linear", normalized = true } }, q = { type = "inner", value = 1 } } },
  { swap = ["a", "b"] },
  { copy = ["a", "b"] },
]
[[baselines]]
name = "omp"
source = "r.c"
function = "f"
args = ["a", { type = "int", value = "n" }]
threading = "openmp"
schedule = "dynamic"
chunk = "chunk"
flags = { O2 = "-O2" }
reference = true
)";

}  // namespace kl::test
