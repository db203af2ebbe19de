#include <algorithm>
#include <array>
#include <bit>

#include "tests/cpu-backend/generator/launches.h"
#include "tests/cpu-backend/generator/writer.h"

namespace kl::test {
namespace {

using Random = std::mt19937_64;
using std::string;

constexpr std::string_view opening = R"(const $T x = X, y = get_global_id(1) - get_global_offset(1);
const $T id = x + W * (y + ($T)get_global_size(1) * ($T)(get_global_id(2) - get_global_offset(2)));
uint u0 = a >> 3, u1 = 2, v0 = in[id], v1 = 0;
int i0 = id, i1 = -b; uchar c0 = v0; char c1 = -3; short s0 = id; ushort s1 = a; long l0 = -n; ulong l1 = v0;
)";

constexpr std::string_view rich_opening = R"(uint few[3] = {1, 2, id}, many[M] = {0};
float f0 = 1.5f, f1 = id & 7; double d0 = 0.25; uint4 q = (uint4)(id, 1, a, v0); uchar4 bytes4 = (uchar)9;
Record record = {1, 2, 3, {4, 5, id}, 6, (float2)(0.0f, 2.0f)};
)";

constexpr std::string_view group_opening = R"(local uint bins[8];
volatile local uint claims[8];
const $T lid = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
const uint group = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
tile[lid] = v0;
for (int i = lid; i < 8; i += G) bins[i] = 0;
)";

constexpr std::string_view closing = R"(done:;
ulong sum = v0 + 3ul * v1 + 5ul * i0 + 7ul * i1 + 11ul * c0 + 13ul * c1 + 17ul * s0 + 19ul * s1 + 23ul * l0 + 29 * l1;
sum = sum * 31 + u0 + 3 * u1;
)";

constexpr std::string_view rich_closing =
    R"(sum = sum * 31 + q.x + 3 * q.y + 5 * q.z + 7 * q.w + as_uint(bytes4) + few[0] + 3 * few[1] + 5 * few[2];
sum = sum * 31 + as_uint(f0) + 3ul * as_uint(f1) + 5 * as_ulong(d0) + record.wide + record.tag + record.values[id % 3];
sum = sum * 31 + many[id % M] + 3 * many[id & 7] + as_uint(record.point.y);
)";

/// Seeds take the themes in turn, and then one has them all.
Style style_of(std::uint64_t seed, Random& random) {
  const std::size_t turn = seed % (grammar::themes.size() + 1);
  Style style{.themes = grammar::themes, .uses_groups = random() % 2 == 0, .is_rich = random() % 4 == 0};
  if (turn < grammar::themes.size()) style.themes = {grammar::themes[turn]};
  style.uses_groups |= std::ranges::all_of(style.themes, &grammar::Theme::needs_groups);
  style.is_rich |= std::ranges::any_of(style.themes, &grammar::Theme::needs_richness);
  return style;
}

string define(const string& name, const string& value) {
  return "#define " + name + " " + value + "\n";
}

/// `N` is the number of work-items, `W` that along the first dimension, and `G` that in a group.
string size_macros(const Range& range, bool keeps_sizes) {
  if (!keeps_sizes)
    return define("N", "((int)(get_global_size(0) * get_global_size(1) * get_global_size(2)))") +
           define("W", "((int)get_global_size(0))") +
           define("G", "((int)(get_local_size(0) * get_local_size(1) * get_local_size(2)))") +
           define("HALF", std::to_string(largest_group / 2));
  const std::size_t group = product(range.local);
  return define("N", std::to_string(product(range.global))) + define("W", std::to_string(range.global[0])) +
         define("G", std::to_string(group)) + define("HALF", std::to_string(std::bit_ceil(group) / 2));
}

string varied_macros(Random& random) {
  constexpr std::array tallies = {"add", "sub", "or", "and", "xor", "min", "max"};
  string text = define("M", std::to_string(8 + random() % 5 * 9));
  text += define("ROWS", std::to_string(17 + random() % 7 * 9));
  text += define("TALLY", string("atomic_") + tallies[random() % tallies.size()]);
  text += define("X", random() % 4 ? "(get_global_id(0) - get_global_offset(0))"
                                   : "(get_group_id(0) * get_local_size(0) + get_local_id(0))");
  return text;
}

/// A function that calls `inner` from one of `ways` places.
string fan(const string& name, const string& inner, int ways) {
  string text = "CALLED uint* " + name + "(global const uint* in, uint* words, uint p, uint a) {\n";
  for (int way = 1; way < ways; ++way)
    text.append("if (p % 7 == ")
        .append(std::to_string(way))
        .append(") return ")
        .append(inner)
        .append("(in, words, p / 7, a + ")
        .append(std::to_string(way))
        .append(");\n");
  return text + "return " + inner + "(in, words, a, p);\n}\n";
}

string kernel(Writer& writer, const Style& style, Random& random) {
  const auto has_theme = [&](const grammar::Theme& theme) {
    return std::ranges::count(style.themes, &theme);
  };
  const Place with_id_type{.type = {std::array{"int", "uint", "size_t"}[random() % 3]}};
  const int nesting = has_theme(grammar::barriers) || random() % 2 ? 3 : 2;
  string text;
  if (has_theme(grammar::calls)) {
    const bool keeps_calls = random() % 2 != 0;
    text += define("CALLED", keeps_calls ? "__attribute__((noinline))" : "static");
    text += writer.expand(grammar::called_functions, {.in_function = true});
    // So many copies make a function take its arrays by reference.
    const int ways = keeps_calls ? 7 : 1;
    text += fan("fan", "stir", ways) + fan("fans", "fan", ways);
  }
  if (has_theme(grammar::generic_pointers)) text += grammar::program_variables;
  if (has_theme(grammar::sub_groups)) {
    text += define("LANES", std::to_string(8 << random() % 4));
    text += grammar::sub_group_functions;
    text += "__attribute__((intel_reqd_sub_group_size(LANES)))\n";
  }
  text += "kernel void test(" + string(kernel_parameters) + ") {\n";
  text += writer.expand(opening, with_id_type);
  if (style.is_rich) text += rich_opening;
  if (style.uses_groups) {
    text += random() % 2 ? "local uint tile[" + std::to_string(largest_group) + "];\n"
                         : "local uint* tile = given;\n";
    if (has_theme(grammar::sub_groups))
      text += "local uint board[" + std::to_string(2 * largest_group) + "];\n";
    text += writer.expand(group_opening, with_id_type);
    if (has_theme(grammar::volatiles)) text += "for (int i = lid; i < 8; i += G) claims[i] = 0;\n";
    text += "SYNC;" + writer.statements({.nesting = nesting, .together = true}, 4);
  }
  text += writer.statements({.nesting = nesting - style.uses_groups, .may_return = true},
                            style.uses_groups ? 2 : 5);
  text += closing;
  if (style.is_rich) text += rich_closing;
  return text + "wide[id] ^= sum;\n}\n";
}

}  // namespace

Case generate(std::uint64_t seed, const std::set<unsigned>& omitted) {
  Random random(seed);
  const Style style = style_of(seed, random);
  const LaunchRules rules{.has_local_size = style.uses_groups || random() % 2,
                          .keeps_sizes = random() % 2 == 0};
  const std::vector<Launch> launches = random_launches(random, rules);

  Case test{
      .seed = seed,
      .language = std::ranges::any_of(style.themes, &grammar::Theme::needs_opencl_3) ? "-cl-std=CL3.0" : "",
      .buffers = buffers_for(launches)};
  test.source = "// seed " + std::to_string(seed) + ": " +
                string(style.themes.size() == 1 ? style.themes[0]->name : "all themes") + "\n";
  for (unsigned i = 0; i < launches.size(); ++i) {
    if (omitted.contains(i)) continue;
    test.launches.push_back(launches[i]);
    test.source += "// launch " + std::to_string(test.launches.size()) + ": " + describe(launches[i]) + "\n";
  }
  test.source += size_macros(launches[0].range, rules.keeps_sizes);
  test.source += varied_macros(random);
  test.source += grammar::preamble;
  Writer writer(random, style, omitted, most_launches);
  test.source += kernel(writer, style, random);
  test.parts = writer.parts();
  return test;
}

}  // namespace kl::test
