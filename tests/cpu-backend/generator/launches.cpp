#include "tests/cpu-backend/generator/launches.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace kl::test {

const char* const kernel_parameters = R"(global const uint* in, global uint* out, global uint* rows,
global uint* stream, global ushort* pairs, global uchar* bytes, global ulong* wide, global float* reals,
global Record* records, global uint* shared, global uint* counters, global uint* tally, global uint* alias,
local uint* given, int n, uint a, int b, uint m)";

namespace {

using Random = std::mt19937_64;

/// Positions in `kernel_parameters`. Up to `alias`, each is also the index of a buffer.
enum Parameter : std::uint32_t { out = 1, alias = 12, given, n, a, b, m };

/// A value near a point where 32-bit arithmetic wraps, or a small one, which a compiler may come to rely on.
std::uint32_t edge_value(Random& random) {
  constexpr std::uint32_t edges[] = {0, 0, 1000, 0x80000000, 0x80000000, 0x40000000, 0x10000};
  const std::uint32_t edge = edges[random() % std::size(edges)];
  const std::uint32_t reach = random() % 2 ? 8 : 200;
  return edge + random() % (2 * reach) - reach;
}

std::vector<std::size_t> random_offset(Random& random, std::size_t dimensions) {
  if (random() % 3 != 0) return {};
  std::vector<std::size_t> offset(dimensions);
  for (std::size_t& start : offset) start = random() % 40;
  // The ids cross 2^31 or 2^32.
  if (random() % 3 == 0) offset[0] = (std::size_t{1} << (31 + random() % 2)) - offset[0];
  return offset;
}

Range random_range(Random& random, LaunchRules rules) {
  constexpr std::size_t widths[] = {1,  2,  3,  4,  5,  7,  8,  8,  12,  16,  16,
                                    17, 24, 32, 32, 33, 48, 64, 64, 100, 128, 256};
  constexpr std::size_t narrow_widths = 11;
  const std::size_t dimensions = std::array{1, 1, 1, 2, 2, 3}[random() % 6];
  // The oracle's time grows with the work-items, so most launches are small.
  const std::size_t most_items = random() % 8 == 0 ? 1200 : 300;
  Range range;
  do {
    range = {};
    for (std::size_t d = 0; d < dimensions; ++d) {
      range.local.push_back(widths[random() % (d == 0 ? std::size(widths) : narrow_widths)]);
      // Many small groups are run as bundles.
      const bool has_many = d == 0 && range.local[0] <= 8 && random() % 2;
      range.global.push_back(range.local[d] * (1 + random() % (has_many ? 150 : 5)));
    }
  } while (product(range.local) > largest_group || product(range.global) > most_items);
  if (!rules.has_local_size) range.local.clear();
  range.offset = random_offset(random, dimensions);
  return range;
}

/// The grammar relies on `n` being at most the number of work-items, and on `b` being from 0 to 8.
std::uint32_t random_argument(Random& random, Parameter parameter, const Range& range) {
  const std::size_t work_items = product(range.global);
  switch (parameter) {
    case alias:
      return random() % 3 == 0 ? out : alias;
    case n:
      return work_items - random() % (work_items / 3 + 1);
    case a:
      return random() % 2 ? random() : edge_value(random);
    case b:
      return random() % 9;
    default:
      return edge_value(random);
  }
}

Launch first_launch(Random& random, LaunchRules rules) {
  Launch launch{.range = random_range(random, rules)};
  for (std::uint32_t i = 0; i < alias; ++i) launch.arguments.push_back({LaunchArgument::buffer, i});
  launch.arguments.push_back({LaunchArgument::buffer, random_argument(random, alias, launch.range)});
  launch.arguments.push_back({LaunchArgument::local_memory, largest_group * sizeof(std::uint32_t)});
  for (const Parameter parameter : {n, a, b, m})
    launch.arguments.push_back({LaunchArgument::scalar, random_argument(random, parameter, launch.range)});
  return launch;
}

Launch changed(Launch launch, Random& random, LaunchRules rules) {
  const bool resized = !rules.keeps_sizes && random() % 2;
  if (resized)
    launch.range = random_range(random, rules);
  else if (random() % 4 == 0)
    launch.range.offset = random_offset(random, launch.range.global.size());
  for (const Parameter parameter : {alias, n, a, b, m})
    if (parameter == m || (parameter == n && resized) || random() % 3 == 0)
      launch.arguments[parameter].value = random_argument(random, parameter, launch.range);
  return launch;
}

std::string listed(const std::vector<std::size_t>& sizes) {
  std::string text;
  for (const std::size_t size : sizes) text += (text.empty() ? "" : ",") + std::to_string(size);
  return text.empty() ? "none" : text;
}

}  // namespace

std::size_t product(const std::vector<std::size_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies{});
}

std::vector<Launch> random_launches(Random& random, LaunchRules rules) {
  const unsigned count = std::array{1U, 2U, 2U, 2U, 3U, most_launches}[random() % 6];
  std::vector<Launch> launches = {first_launch(random, rules)};
  while (launches.size() < count) launches.push_back(changed(launches.back(), random, rules));
  return launches;
}

std::vector<BufferShape> buffers_for(const std::vector<Launch>& launches) {
  std::size_t items = 0;
  for (const Launch& launch : launches) items = std::max(items, product(launch.range.global));
  return {{"in", 80 * items + 1024}, {"out", 8 * items},     {"rows", 8 * items + 1},
          {"stream", 3 * items},     {"pairs", items},       {"bytes", items / 4 + 1},
          {"wide", 2 * items},       {"reals", items, true}, {"records", 8 * items, true},
          {"shared", items},         {"counters", 40},       {"tally", 16},
          {"alias", 8 * items}};
}

Buffers initial_buffers(const Case& test) {
  Random random(test.seed);
  const auto noise = [&]() -> std::uint32_t {
    // Small numbers make equalities and short loops likely.
    if (random() % 3 == 0) return random() % 16;
    return random() % 8 == 0 ? edge_value(random) : random();
  };
  Buffers buffers;
  for (const BufferShape& shape : test.buffers) {
    buffers.emplace_back(shape.words);
    if (!shape.holds_floats) std::ranges::generate(buffers.back(), noise);
  }
  return buffers;
}

std::string describe(const Launch& launch) {
  const auto value = [&](Parameter parameter) { return std::to_string(launch.arguments[parameter].value); };
  return "global " + listed(launch.range.global) + " local " + listed(launch.range.local) + " offset " +
         listed(launch.range.offset) + " n " + value(n) + " a " + value(a) + " b " + value(b) + " m " +
         value(m) + (launch.arguments[alias].value == out ? ", alias is out" : "");
}

}  // namespace kl::test
