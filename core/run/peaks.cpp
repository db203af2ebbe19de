#include "core/run/peaks.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/formats/experiment_file.h"
#include "core/stats/estimate.h"

namespace kl {
namespace {

/// Eight independent chains hide the latency of a multiply-add. Drivers that vectorise across work-items do
/// best with scalars and the others with vectors, so several widths are tried. The factor is an argument so
/// that nothing can be folded, and the comparison, which never holds, keeps every chain alive without memory
/// traffic.
constexpr const char* source = R"(
#define ARITHMETIC(NAME, T, ANY)                                                       \
  kernel void NAME(global T* out, float factor, int rounds) {                          \
    T m = factor, a = out[0] + (T)((int)get_global_id(0) & 15);                        \
    T b = a + 1, c = a + 2, d = a + 3, e = a + 4, f = a + 5, g = a + 6, h = a + 7;     \
    for (int i = 0; i < rounds; ++i) {                                                 \
      a = a * m + m; b = b * m + m; c = c * m + m; d = d * m + m;                      \
      e = e * m + m; f = f * m + m; g = g * m + m; h = h * m + m;                      \
    }                                                                                  \
    a += b + c + d + e + f + g + h;                                                    \
    if (ANY(a < 0)) out[1] = a;                                                        \
  }
#define SCALAR(x) (x)
ARITHMETIC(float_1, float, SCALAR)
ARITHMETIC(float_8, float8, any)
ARITHMETIC(float_16, float16, any)
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
ARITHMETIC(double_1, double, SCALAR)
ARITHMETIC(double_4, double4, any)
ARITHMETIC(double_8, double8, any)
#endif

kernel void copy(global const float4* in, global float4* out) { out[get_global_id(0)] = in[get_global_id(0)]; }
kernel void update(global float4* out, float factor) { out[get_global_id(0)] *= factor; }
kernel void scan(global const float4* in, global float4* out) {
  size_t i = get_global_id(0), n = get_global_size(0);
  float4 sum = in[i] + in[i + n] + in[i + 2 * n] + in[i + 3 * n];
  if (sum.x + sum.y + sum.z + sum.w < 0) out[0] = sum;
}
)";

}  // namespace

Experiment peaks_experiment(const Device& device) {
  const bool is_cpu = device.type == DeviceType::cpu;
  const std::uint64_t items =
      static_cast<std::uint64_t>(std::max(device.compute_units, 1)) * (is_cpu ? 4096 : 65536);
  // Well past the last cache, though a virtual machine reports all of a cache that it shares.
  const std::uint64_t bytes = std::bit_floor(
      std::min({std::clamp<std::uint64_t>(8 * device.cache_bytes, is_cpu ? 128 << 20 : 512 << 20, 512 << 20),
                device.max_allocation_bytes, device.global_memory_bytes / 8}));
  std::string text = fmt::format(R"toml(format = 1
source = "peaks.cl"
problem = {{ n = [8, {}] }}
measure = {{ budget = 0.1, check = 0 }}
buffers.in = {{ type = "float4", count = "n", value = 1, scratch = true }}
buffers.out = {{ type = "float4", count = "n", value = 1, scratch = true }}
)toml",
                                 bytes / 16);
  const auto add = [&](const std::string& kernel, const std::string& global, const std::string& rest) {
    text += fmt::format("[[variants]]\nkernel = \"{}\"\nglobal = [\"{}\"]\n{}\n", kernel, global, rest);
  };
  for (const auto& [type, width] :
       {std::pair{"float", 1}, {"float", 8}, {"float", 16}, {"double", 1}, {"double", 4}, {"double", 8}}) {
    const int rounds = 2048 / width;
    add(fmt::format("{}_{}", type, width), std::to_string(items),
        fmt::format("args = {{ factor = 0.5, rounds = {} }}\nconstraints = [\"n == 8\"]\nwork.flops = "
                    "{}\nrequires = [{}]",
                    rounds, items * rounds * width * 16, type[0] == 'd' ? "\"cl_khr_fp64\"" : ""));
  }
  add("copy", "n", "constraints = [\"n > 8\"]\nwork.bytes = \"32 * n\"");
  add("update", "n", "args = { factor = 1 }\nconstraints = [\"n > 8\"]\nwork.bytes = \"32 * n\"");
  add("scan", "n / 4", "constraints = [\"n > 8\"]\nwork.bytes = \"16 * n\"");
  Experiment experiment = parse_experiment(text, "peaks.toml");
  experiment.files["peaks.cl"] = source;
  return experiment;
}

Peaks peaks_from(const std::vector<Cell>& cells) {
  Peaks peaks;
  for (const Cell& cell : cells) {
    // A roof is what the device can do, so it comes from the better samples.
    const double seconds = quantile(cell.samples_ns, 0.1) * 1e-9;
    if (cell.status != Status::ok || seconds <= 0) continue;
    double& peak = cell.bytes                           ? peaks.bytes_per_second
                   : cell.variant.starts_with("double") ? peaks.double_flops_per_second
                                                        : peaks.flops_per_second;
    peak = std::max(peak, cell.bytes.value_or(cell.flops.value_or(0)) / seconds);
  }
  return peaks;
}

}  // namespace kl
