#include <array>
#include <bit>
#include <numeric>
#include <random>

#include "tests/cpu-backend/generator/case.h"
#include "tests/cpu-backend/generator/grammar.h"

namespace kl::test {
namespace {

using grammar::Patterns;
using std::string;

struct IntegerType {
  const char* name;
  const char* arithmetic;  ///< the unsigned type in which it is computed
  const char* variable;
};

constexpr IntegerType integer_types[] = {
    {"uint", "uint", "v0"},  {"uint", "uint", "v1"},   {"int", "uint", "i0"},   {"int", "uint", "i1"},
    {"uchar", "uint", "c0"}, {"char", "uint", "c1"},   {"short", "uint", "s0"}, {"ushort", "uint", "s1"},
    {"long", "ulong", "l0"}, {"ulong", "ulong", "l1"},
};

/// What may be written at some place in a kernel.
struct Place {
  int nesting = 3;  ///< levels of statements left
  int depth = 2;    ///< levels of expressions left
  const IntegerType* type = integer_types;
  bool together = false;  ///< all the work-items of a group get here, or none
  bool uniform = false;   ///< the expression must be the same throughout a group
  bool in_helper = false;
  bool may_return = false;  ///< no barrier lies ahead
  enum { no_loop, free_loop, collective_loop } loop = no_loop;
  std::vector<string> counters;
};

class Writer {
public:
  Writer(std::mt19937_64& random, const std::set<unsigned>& omitted, bool uses_groups)
      : random_(random), omitted_(omitted), uses_groups_(uses_groups) {}

  unsigned parts() const { return parts_; }

  string expand(std::string_view pattern, const Place& place) {
    const string name = "t" + std::to_string(names_++);
    string text;
    for (std::size_t i = 0; i < pattern.size(); ++i)
      text += pattern[i] == '$' ? substitute(pattern[++i], place, name) : string(1, pattern[i]);
    return text;
  }

  string statements(const Place& place, unsigned most) {
    string text = "\n";
    for (unsigned count = (most + 2) / 3 + below(most); count > 0; --count)
      text += part("", [&] { return statement(place) + "\n"; });
    return text;
  }

private:
  unsigned below(std::size_t end) { return random_() % end; }
  bool one_in(unsigned n) { return below(n) == 0; }
  string any_of(Patterns patterns, const Place& place) {
    return expand(patterns.begin()[below(patterns.size())], place);
  }

  /// An omitted part is still generated, so that the parts after it draw the same numbers.
  template <class Generate>
  string part(const string& stand_in, Generate generate) {
    const bool omitted = omitted_.contains(parts_++);
    const string text = generate();
    return omitted ? stand_in : text;
  }

  string substitute(char letter, Place place, const string& name) {
    switch (letter) {
      case 'T':
        return place.type->name;
      case 'U':
        return place.type->arithmetic;
      case 'v':
        return place.type->variable;
      case 'n':
        return name;
      case 'k':
        return std::to_string(1 + below(7));
      case 'K':
        return std::to_string(
                   static_cast<std::uint32_t>(one_in(2) ? random_() : (1ULL << below(33)) - below(2))) +
               "u";
      case 'j':
        return place.counters.empty() || one_in(4) ? std::to_string(below(8))
                                                   : place.counters[below(place.counters.size())];
      case 'b':
      case 'B':
      case 'l':
      case 'L':
        return body(letter, std::move(place), name);
      default:
        return expression(letter, std::move(place));
    }
  }

  string body(char letter, Place place, const string& name) {
    --place.nesting;
    place.together = letter == 'B' || letter == 'L';
    if (letter == 'b' && place.loop == Place::collective_loop) place.loop = Place::no_loop;
    if (letter == 'l' || letter == 'L') {
      place.loop = letter == 'l' ? Place::free_loop : Place::collective_loop;
      place.counters.push_back("(int)" + name);
    }
    return statements(place, 3);
  }

  string expression(char letter, Place place) {
    const bool leaf = place.depth-- <= 0 || one_in(4);
    place.uniform |= letter == 'u' || letter == 'C';
    if (letter == 'f')
      return part("1.0f",
                  [&] { return any_of(leaf ? grammar::float_leaves : grammar::float_arithmetic, place); });
    if (letter == 'q')
      return part("q",
                  [&] { return any_of(leaf ? grammar::vector_leaves : grammar::vector_arithmetic, place); });
    if (letter != 'e')
      place.type = &integer_types[below(letter == 'i' || letter == 'u' ? 2 : std::size(integer_types))];
    if (letter == 'c' || letter == 'C') return part("(a != 0)", [&] { return condition(place); });
    const string cast = "(" + string(place.type->name) + ")";
    return part(cast + "1",
                [&] { return leaf ? cast + "(" + integer_leaf(place) + ")" : integer_operation(place); });
  }

  string integer_leaf(const Place& place) {
    if (place.in_helper) return any_of({"p", "r", "a", "$k", "$K", "in[p & 255]"}, place);
    const bool of_group = uses_groups_ && one_in(4);
    if (place.uniform || one_in(5))
      return any_of(of_group ? grammar::uniform_group_leaves : grammar::uniform_leaves, place);
    if (one_in(3)) return integer_types[below(std::size(integer_types))].variable;
    return any_of(of_group ? grammar::group_leaves : grammar::leaves, place);
  }

  string integer_operation(const Place& place) {
    const bool reads_private = !place.uniform && !place.in_helper && one_in(6);
    return any_of(reads_private ? grammar::private_reads : grammar::arithmetic, place);
  }

  string condition(const Place& place) {
    if (place.depth < -1) return expand("($e < $e)", place);
    if (place.uniform || place.in_helper || one_in(2)) return any_of(grammar::conditions, place);
    return any_of(uses_groups_ && one_in(2) ? grammar::group_conditions : grammar::varying_conditions, place);
  }

  string statement(Place place) {
    place.type = &integer_types[below(std::size(integer_types))];
    if (place.loop != Place::no_loop && one_in(6))
      return any_of(place.loop == Place::free_loop ? grammar::loop_exits : grammar::uniform_loop_exits,
                    place);
    if (place.may_return && one_in(20)) return any_of(grammar::kernel_exits, place);
    if (place.nesting > 0 && place.together && one_in(2)) return any_of(grammar::collective, place);
    return any_of(below(6) < static_cast<unsigned>(place.nesting) ? grammar::control : grammar::assignments,
                  place);
  }

  std::mt19937_64& random_;
  const std::set<unsigned>& omitted_;
  bool uses_groups_;
  unsigned parts_ = 0;
  unsigned names_ = 0;
};

std::size_t product(const std::vector<std::size_t>& sizes) {
  return std::accumulate(sizes.begin(), sizes.end(), std::size_t{1}, std::multiplies{});
}

Range random_range(std::mt19937_64& random) {
  constexpr std::size_t widths[] = {1,  2,  3,  4,  5,  7,  8,  8,  12,  16,  16,
                                    17, 24, 32, 32, 33, 48, 64, 64, 100, 128, 256};
  const std::size_t dimensions = std::array{1, 1, 1, 2, 2, 3}[random() % 6];
  const bool has_offset = random() % 5 == 0;
  while (true) {
    Range range;
    for (std::size_t d = 0; d < dimensions; ++d) {
      range.local.push_back(widths[random() % (d == 0 ? std::size(widths) : 11)]);
      range.global.push_back(range.local[d] * (1 + random() % 5));
      if (has_offset) range.offset.push_back(random() % 40);
    }
    if (product(range.local) <= 256 && product(range.global) <= 1500) return range;
  }
}

string listed(const std::vector<std::size_t>& sizes) {
  string text;
  for (const std::size_t size : sizes) text += (text.empty() ? "" : ",") + std::to_string(size);
  return text.empty() ? "none" : text;
}

string heading(const Case& test) {
  const auto define = [](const char* name, std::size_t value) {
    return "#define " + string(name) + " " + std::to_string(value) + "\n";
  };
  const Range& range = test.range;
  const std::size_t group = product(range.local);
  const string seed = std::to_string(test.seed);
  return "// seed " + seed + ": global " + listed(range.global) + " local " + listed(range.local) +
         " offset " + listed(range.offset) + " n " + std::to_string(test.n) + " a " + std::to_string(test.a) +
         " b " + std::to_string(test.b) + (test.aliased ? ", alias is out" : "") +
         (test.relaunched ? ", then again with n - 1, ~a and 8 - b" : "") + "\n" + "#define test test_" +
         seed + "\n#define helper helper_" + seed + "\n" + define("N", test.work_items) +
         define("W", range.global[0]) + define("G", group) + define("HALF", std::bit_ceil(group) / 2) +
         define("M", 8 + test.seed % 5 * 9) + define("ROWS", 17 + test.seed % 7 * 9) +
         "#define TALLY atomic_" +
         std::array{"add", "sub", "or", "and", "xor", "min", "max"}[test.seed / 7 % 7] + "\n" +
         (test.seed % 11 < 3 ? "#define X (get_group_id(0) * get_local_size(0) + get_local_id(0))\n"
                             : "#define X (get_global_id(0) - get_global_offset(0))\n");
}

constexpr std::string_view helper = R"(uint helper(global const uint* in, uint p, uint a) {
uint r = 5;
for (int i = 0; i < (p & 3); i++) { if ($c) return $i; r += $i; }
return r;
}
)";

constexpr std::string_view opening =
    R"(kernel void test(global const uint* in, global uint* out, global uint* rows,
global uint* stream, global ushort* pairs, global uchar* bytes, global ulong* wide, global float* reals,
global Record* records, global uint* shared, global uint* counters, global uint* tally, global uint* alias,
local uint* given, int n, uint a, int b) {
const $T x = X, y = get_global_id(1) - get_global_offset(1);
const $T id = x + W * (y + ($T)get_global_size(1) * ($T)(get_global_id(2) - get_global_offset(2)));
uint u0 = a >> 3, u1 = 2, v0 = in[id], v1 = 0, few[3] = {1, 2, id}, many[M] = {0};
int i0 = id, i1 = -b; uchar c0 = v0; char c1 = -3; short s0 = id; ushort s1 = a; long l0 = -n; ulong l1 = v0;
float f0 = 1.5f, f1 = id & 7; double d0 = 0.25; uint4 q = (uint4)(id, 1, a, v0); uchar4 bytes4 = (uchar)9;
Record record = {1, 2, 3, {4, 5, id}, 6, (float2)(0.0f, 2.0f)};
)";

constexpr std::string_view group_opening = R"(local uint bins[8];
const $T lid = get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
const uint group = get_group_id(0) + get_num_groups(0) * (get_group_id(1) + get_num_groups(1) * get_group_id(2));
tile[lid] = v0;
for (int i = lid; i < 8; i += G) bins[i] = 0;
SYNC;
)";

constexpr std::string_view closing = R"(done:;
ulong sum = v0 + 3ul * v1 + 5ul * i0 + 7ul * i1 + 11ul * c0 + 13ul * c1 + 17ul * s0 + 19ul * s1 + 23ul * l0 + 29 * l1;
sum = sum * 31 + u0 + 3 * u1 + q.x + 3 * q.y + 5 * q.z + 7 * q.w + as_uint(bytes4) + few[0] + 3 * few[1] + 5 * few[2];
sum = sum * 31 + as_uint(f0) + 3ul * as_uint(f1) + 5 * as_ulong(d0) + record.wide + record.tag + record.values[id % 3];
wide[id] ^= sum * 31 + many[id % M] + 3 * many[id & 7] + as_uint(record.point.y);
}
)";

}  // namespace

Case generate(std::uint64_t seed, const std::set<unsigned>& omitted) {
  std::mt19937_64 random(seed);
  Case test{.seed = seed, .range = random_range(random)};
  test.work_items = product(test.range.global);
  test.n = static_cast<int>(test.work_items - random() % (test.work_items / 3 + 1));
  test.a = random();
  test.b = static_cast<int>(random() % 9);
  test.aliased = random() % 3 == 0;
  test.relaunched = random() % 3 == 0;
  const bool uses_groups = random() % 2;
  if (!uses_groups && random() % 2) test.range.local.clear();

  constexpr IntegerType id_types[] = {{"int"}, {"uint"}, {"size_t"}};
  const Place with_id_type{.type = &id_types[random() % 3]};
  const int nesting = static_cast<int>(2 + random() % 2);
  Writer writer(random, omitted, uses_groups);
  string& source = test.source;
  source = heading(test) + string(grammar::preamble) + writer.expand(helper, {.in_helper = true});
  source += writer.expand(opening, with_id_type);
  if (uses_groups) {
    source += random() % 2 ? "local uint tile[G];\n" : "local uint* tile = given;\n";
    source += writer.expand(group_opening, with_id_type);
    source += writer.statements({.nesting = nesting, .together = true}, 7);
  }
  source += writer.statements({.nesting = nesting, .may_return = true}, uses_groups ? 3 : 8);
  source += closing;
  test.parts = writer.parts();
  return test;
}

}  // namespace kl::test
