// Each function of sub-groups and work-groups against its definition, at every size and under divergence.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <random>

#include "tests/cpu-backend/builtins/support.h"

namespace kl::test {
namespace {

using Result = std::optional<double>;

/// What a work-item can know of the others in its sub-group or work-group.
template <class T>
struct Peers {
  std::vector<T> values;
  std::vector<bool> is_active;
  unsigned own = 0;
  unsigned max_size = 0;

  Result at(std::int64_t index) const {
    if (index < 0 || std::cmp_greater_equal(index, values.size()) || !is_active[index]) return std::nullopt;
    return static_cast<double>(values[index]);
  }
  unsigned first() const { return std::ranges::find(is_active, true) - is_active.begin(); }
  double fold(const std::function<T(T, T)>& operation, T identity, unsigned begin, unsigned end) const {
    for (unsigned i = begin; i < std::min<std::size_t>(end, values.size()); ++i)
      if (is_active[i]) identity = operation(identity, values[i]);
    return static_cast<double>(identity);
  }
  std::uint64_t ballot(const std::function<bool(T)>& vote) const {
    std::uint64_t bits = 0;
    for (unsigned i = 0; i < values.size(); ++i) bits |= std::uint64_t{is_active[i] && vote(values[i])} << i;
    return bits;
  }
};

/// An expression of `x`, and what the specification makes of it; nothing where that is undefined.
template <class T>
using Definitions = std::map<std::string, std::function<Result(const Peers<T>&)>>;

template <class T>
void add_combinations(Definitions<T>& all, const std::string& prefix, bool has_every_operation) {
  using Limits = std::numeric_limits<T>;
  const auto add = [&](const std::string& name, T identity, const std::function<T(T, T)>& operation) {
    all[prefix + "reduce_" + name + "(x)"] = [=](auto& p) { return p.fold(operation, identity, 0, ~0U); };
    all[prefix + "scan_inclusive_" + name + "(x)"] = [=](auto& p) {
      return p.fold(operation, identity, 0, p.own + 1);
    };
    all[prefix + "scan_exclusive_" + name + "(x)"] = [=](auto& p) {
      return p.fold(operation, identity, 0, p.own);
    };
    if (!has_every_operation) return;
    all["sub_group_clustered_reduce_" + name + "(x, 4)"] = [=](auto& p) {
      return p.fold(operation, identity, p.own / 4 * 4, p.own / 4 * 4 + 4);
    };
  };
  using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;
  add("add", 0, [](T a, T b) { return static_cast<T>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b)); });
  add("min", Limits::has_infinity ? Limits::infinity() : Limits::max(),
      [](T a, T b) { return std::min(a, b); });
  add("max", Limits::has_infinity ? -Limits::infinity() : Limits::min(),
      [](T a, T b) { return std::max(a, b); });
  if (!has_every_operation) return;
  add("mul", 1, [](T a, T b) { return static_cast<T>(static_cast<Wrapping>(a) * static_cast<Wrapping>(b)); });
  if constexpr (std::is_integral_v<T>) {
    add("and", static_cast<T>(-1), std::bit_and<T>());
    add("or", 0, std::bit_or<T>());
    add("xor", 0, std::bit_xor<T>());
  }
  if constexpr (std::is_same_v<T, int>) {
    add("logical_and", 1, std::logical_and<T>());
    add("logical_or", 0, std::logical_or<T>());
    add("logical_xor", 0, [](T a, T b) { return (a != 0) != (b != 0); });
  }
}

template <class T>
Definitions<T> movements() {
  return {
      {"sub_group_broadcast_first(x)", [](auto& p) { return p.at(p.first()); }},
      {"sub_group_non_uniform_broadcast(x, 3)", [](auto& p) { return p.at(3); }},
      {"sub_group_non_uniform_broadcast((T2)(0, x), 1).y", [](auto& p) { return p.at(1); }},
      {"sub_group_shuffle(x, (lane * 5 + 2) % size)",
       [](auto& p) { return p.at((p.own * 5 + 2) % p.values.size()); }},
      {"sub_group_shuffle_xor(x, 5)", [](auto& p) { return p.at(p.own ^ 5); }},
      {"sub_group_shuffle_up(x, 1 + lane % 2)",
       [](auto& p) { return p.at(std::int64_t{p.own} - 1 - p.own % 2); }},
      {"sub_group_shuffle_down(x, 2)", [](auto& p) { return p.at(p.own + 2); }},
      {"sub_group_rotate(x, -3)", [](auto& p) { return p.at((p.own + p.max_size - 3) % p.max_size); }},
      {"sub_group_clustered_rotate(x, 1, 4)", [](auto& p) { return p.at(p.own / 4 * 4 + (p.own + 1) % 4); }},
      {"sub_group_non_uniform_all_equal((T)(x > 1))",
       [](auto& p) { return !p.ballot([](T x) { return x > 1; }) || !p.ballot([](T x) { return x <= 1; }); }},
  };
}

Definitions<int> votes() {
  const auto yes = [](const Peers<int>& p) { return p.ballot([](int x) { return x > 0; }); };
  const auto below = [](const Peers<int>& p) { return (std::uint64_t{1} << p.own) - 1; };
  const auto lanes = [](const Peers<int>& p) { return ~std::uint64_t{0} >> (64 - p.max_size); };
  const auto mixed = [](std::uint64_t bits) { return static_cast<std::uint32_t>(bits + 3 * (bits >> 32)); };
  return {
      {"lane", [](auto& p) { return p.own; }},
      {"size", [](auto& p) { return p.values.size(); }},
      {"get_max_sub_group_size()", [](auto& p) { return p.max_size; }},
      {"sub_group_elect()", [](auto& p) { return p.own == p.first(); }},
      {"sub_group_non_uniform_any(x == 2)",
       [](auto& p) { return p.ballot([](int x) { return x == 2; }) != 0; }},
      {"sub_group_non_uniform_all(x != 2)",
       [](auto& p) { return p.ballot([](int x) { return x == 2; }) == 0; }},
      {"MIX(sub_group_ballot(x > 0))", [=](auto& p) { return mixed(yes(p)); }},
      {"MIX(get_sub_group_eq_mask())", [=](auto& p) { return mixed(below(p) + 1); }},
      {"MIX(get_sub_group_lt_mask())", [=](auto& p) { return mixed(below(p)); }},
      {"MIX(get_sub_group_le_mask())", [=](auto& p) { return mixed(below(p) * 2 + 1); }},
      {"MIX(get_sub_group_ge_mask())", [=](auto& p) { return mixed(lanes(p) & ~below(p)); }},
      {"MIX(get_sub_group_gt_mask())", [=](auto& p) { return mixed(lanes(p) & ~(below(p) * 2 + 1)); }},
      {"sub_group_inverse_ballot(sub_group_ballot(x > 0))", [](auto& p) { return p.values[p.own] > 0; }},
      {"sub_group_ballot_bit_extract(sub_group_ballot(x > 0), size - 1)",
       [=](auto& p) { return yes(p) >> (p.values.size() - 1); }},
      {"sub_group_ballot_bit_count(sub_group_ballot(x > 0))", [=](auto& p) { return std::popcount(yes(p)); }},
      {"sub_group_ballot_bit_count((uint4)-1)", [](auto& p) { return p.max_size; }},
      {"sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))",
       [=](auto& p) { return std::popcount(yes(p) & below(p)); }},
      {"sub_group_ballot_inclusive_scan(sub_group_ballot(x > 0))",
       [=](auto& p) { return std::popcount(yes(p) & (below(p) * 2 + 1)); }},
      {"sub_group_ballot_find_lsb(sub_group_ballot(1))", [](auto& p) { return p.first(); }},
      {"sub_group_ballot_find_msb(sub_group_ballot(1))",
       [](auto& p) { return std::bit_width(p.ballot([](int) { return true; })) - 1; }},
      {"intel_sub_group_shuffle(x, size - 1 - lane)",
       [](auto& p) { return p.at(p.values.size() - 1 - p.own); }},
      {"intel_sub_group_shuffle_down(x, x + 9, 3)",
       [](auto& p) {
         return p.at((p.own + 3) % p.max_size)
                    ? Result(*p.at((p.own + 3) % p.max_size) + 9 * (p.own + 3 >= p.max_size))
                    : Result();
       }},
      {"intel_sub_group_shuffle_up(x + 9, x, 3)",
       [](auto& p) {
         return p.at((p.own - 3) % p.max_size) ? Result(*p.at((p.own - 3) % p.max_size) + 9 * (p.own < 3))
                                               : Result();
       }},
  };
}

/// When the work-items that take part call the functions.
enum class Flow { uniform, branch, loop };

struct Setting {
  unsigned size = 16;  ///< of a sub-group; 0 takes whole work-groups as the peers
  Flow flow = Flow::uniform;
  std::array<std::size_t, 2> global;
  std::array<std::size_t, 2> local;
  std::string options;
};

template <class T>
std::string source_for(const std::string& type, const Definitions<T>& definitions, Flow flow) {
  constexpr std::array openings{"{", "if (turns[id] == 1) {",
                                "for (int turn = 0; turn < turns[id]; ++turn) if (turn == 1) {"};
  std::string source = "typedef " + type + " T; typedef " + type + R"(2 T2;
#define MIX(b) (b.x + 3 * b.y + b.z + b.w)
kernel void test(global const T* in, global const int* turns, global double* out) {
  const size_t id = get_global_linear_id(), n = get_global_size(0) * get_global_size(1);
  const uint lane = get_sub_group_local_id(), size = get_sub_group_size();
  const T x = in[id];
  out += id;
)" + openings.at(static_cast<std::size_t>(flow));
  for (const auto& [expression, definition] : definitions)
    source.append("*out = ").append(expression).append("; out += n;\n");
  return source + "}}";
}

/// The global linear ids in each sub-group, or in each work-group.
std::vector<std::vector<std::size_t>> teams_of(const Setting& setting) {
  const auto [width, height] = setting.global;
  std::vector<std::vector<std::size_t>> teams;
  for (std::size_t top = 0; top < height; top += setting.local[1]) {
    for (std::size_t left = 0; left < width; left += setting.local[0]) {
      teams.emplace_back();
      for (std::size_t y = top; y < std::min(height, top + setting.local[1]); ++y) {
        for (std::size_t x = left; x < std::min(width, left + setting.local[0]); ++x) {
          if (setting.size != 0 && teams.back().size() == setting.size) teams.emplace_back();
          teams.back().push_back(y * width + x);
        }
      }
    }
  }
  return teams;
}

template <class T>
void check(const std::string& type, const Definitions<T>& definitions, const Setting& setting) {
  std::string options = setting.options;
  if (setting.size != 0) options += " -kl-sub-group-size=" + std::to_string(setting.size);
  SCOPED_TRACE(type + " " + options + " in groups of " + testing::PrintToString(setting.local));
  const std::size_t count = setting.global[0] * setting.global[1];
  std::mt19937 random(count);
  std::vector<T> in(count);
  std::vector<int> turns(count);
  for (std::size_t id = 0; id < count; ++id) {
    // Sums and products of these are exact in any order. A 64-bit integer has something in both its words.
    in[id] =
        static_cast<T>(std::array{1, -1, 2, 1, -2, -1, 2, 1, 1, -1, 0}.at(random() % (id < 40 ? 11 : 10)));
    if constexpr (std::is_same_v<T, std::int64_t>) in[id] += static_cast<T>(random() % 3) << 33;
    turns[id] = static_cast<int>(random() % 3) + (setting.flow == Flow::loop);
  }
  const auto takes_part = [&](std::size_t id) {
    return setting.flow == Flow::uniform || (setting.flow == Flow::branch ? turns[id] == 1 : turns[id] > 1);
  };
  constexpr double untouched = 0.25;
  std::vector<double> out(count * definitions.size(), untouched);
  run(build(source_for(type, definitions, setting.flow), options),
      {{setting.global[0], setting.global[1]}, {setting.local[0], setting.local[1]}}, {in, turns, out});

  for (const auto& team : teams_of(setting)) {
    Peers<T> peers{.max_size = setting.size};
    for (const std::size_t id : team) {
      peers.values.push_back(in[id]);
      peers.is_active.push_back(takes_part(id));
    }
    for (; peers.own < team.size(); ++peers.own) {
      std::size_t place = team[peers.own];
      for (const auto& [expression, definition] : definitions) {
        const Result expected = peers.is_active[peers.own] ? definition(peers) : untouched;
        ASSERT_EQ(out[place], expected.value_or(out[place]))
            << expression << " in work-item " << team[peers.own];
        place += count;
      }
    }
  }
}

template <class T>
void check_divergent(const std::string& type, const Setting& setting) {
  Definitions<T> all = movements<T>();
  add_combinations(all, "sub_group_non_uniform_", true);
  if constexpr (std::is_same_v<T, int>) all.merge(votes());
  check(type, all, setting);
}

class SubGroups : public testing::TestWithParam<unsigned> {
protected:
  /// Each size meets each kind of option in some test.
  static std::string option(unsigned turn) {
    static const std::array<std::string, 4> options{"-kl-check", code_forms[2], "-cl-opt-disable",
                                                    "-kl-isa=sse2"};
    return options.at((turn + std::countr_zero(GetParam())) % options.size());
  }
};

TEST_P(SubGroups, EveryFunctionActsAmongTheWorkItemsThatReachIt) {
  check_divergent<int>("int", {GetParam(), Flow::branch, {256, 1}, {128, 1}, option(0)});
  check_divergent<float>("float", {GetParam(), Flow::loop, {64, 4}, {64, 2}, option(1)});
}

TEST_P(SubGroups, SpanRowsAndEndShortInSmallerGroups) {
  check_divergent<int>("int", {GetParam(), Flow::loop, {25, 16}, {10, 7}, option(2)});
  check("int", votes(), {GetParam(), Flow::uniform, {163, 1}, {70, 1}, option(3)});
  check("int", votes(), {GetParam(), Flow::uniform, {3, 1}, {1, 1}, ""});
}

TEST_P(SubGroups, CarryEveryType) {
  const Setting setting{GetParam(), Flow::branch, {140, 1}, {70, 1}, ""};
  if (GetParam() == 8) check_divergent<std::int64_t>("long", setting);
  if (GetParam() == 8) check_divergent<std::uint16_t>("ushort", setting);
  if (GetParam() == 16) check_divergent<double>("double", setting);
  if (GetParam() == 32) check_divergent<std::uint32_t>("uint", setting);
  if (GetParam() == 64) check_divergent<std::int8_t>("char", setting);
}

TEST_P(SubGroups, TheCoreFunctionsTakeWholeSubGroups) {
  Definitions<float> all{
      {"sub_group_broadcast(x, size - 1)", [](auto& p) { return p.at(p.values.size() - 1); }},
      {"sub_group_any(x == 0)", [](auto& p) { return p.ballot([](float x) { return x == 0; }) != 0; }},
      {"sub_group_all(x != 0)", [](auto& p) { return p.ballot([](float x) { return x == 0; }) == 0; }},
      {"sub_group_scan_inclusive_add((half)x)",
       [](auto& p) { return p.fold(std::plus(), 0, 0, p.own + 1); }}};
  add_combinations(all, "sub_group_", false);
  check("float", all, {GetParam(), Flow::uniform, {24, 12}, {12, 6}, "-kl-vector-width=1"});
}

INSTANTIATE_TEST_SUITE_P(Sizes, SubGroups, testing::Values(8, 16, 32, 64), testing::PrintToStringParamName());

template <class T>
void check_work_groups(const std::string& type, const Setting& setting) {
  Definitions<T> all{{"work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1)",
                      [](auto& p) { return p.at(p.values.size() - 1); }},
                     {"work_group_any(x == 0)", [](auto& p) { return std::ranges::count(p.values, 0) != 0; }},
                     {"work_group_all(x != 0)", [](auto& p) { return std::ranges::count(p.values, 0) == 0; }},
                     {"get_local_linear_id()", [](auto& p) { return p.own; }},
                     {"get_sub_group_id()", [](auto& p) { return p.own / 16; }},
                     {"get_num_sub_groups()", [](auto& p) { return (p.values.size() + 15) / 16; }},
                     {"get_enqueued_local_size(1) + 100 * get_num_groups(0)", [=](auto&) {
                        return setting.local[1] + 100 * ((setting.global[0] - 1) / setting.local[0] + 1);
                      }}};
  add_combinations(all, "work_group_", false);
  check(type, all, setting);
}

TEST(WorkGroupCollectives, CombineWholeGroupsOfAnyShape) {
  check_work_groups<int>("int", {0, Flow::uniform, {700, 1}, {300, 1}, "-kl-check"});
  check_work_groups<float>("float", {0, Flow::uniform, {64, 11}, {32, 4}, code_forms[2]});
  check_work_groups<std::int64_t>("long", {0, Flow::uniform, {23, 9}, {7, 5}, "-cl-opt-disable"});
}

TEST(SubGroupMemory, EachRowKeepsItsOwnResultAcrossABarrier) {
  const Program program = build(R"(
__attribute__((intel_reqd_sub_group_size(8)))
kernel void test(global uint* data) {
  const uint id = get_local_linear_id();
  const uint sum = sub_group_reduce_add(id), row = sub_group_broadcast((uint)get_local_id(1), 0);
  const uint column = sub_group_shuffle((uint)get_local_id(0), (uint)get_local_id(1));
  data[id] = 1;
  barrier(CLK_GLOBAL_MEM_FENCE);
  data[31 - id] += 100 * sum + 10 * row + column;
})");
  std::vector<unsigned> data(32);
  run(program, {{8, 4}, {8, 4}}, {data});
  for (unsigned id = 0; id < data.size(); ++id)
    EXPECT_EQ(data[31 - id], 1 + 100 * (id / 8 * 64 + 28) + 11 * (id / 8)) << id;
}

TEST(SubGroupMemory, ABarrierOrdersLocalMemoryAndBlocksFollowTheLanes) {
  const Program program = build(R"(
__attribute__((intel_reqd_sub_group_size(8)))
kernel void test(global uint* data, read_only image2d_t from, write_only image2d_t to) {
  local uint passed[16];
  const uint id = get_local_id(0);
  global uint* block = data + 16 * get_sub_group_id();
  const uint2 rows = intel_sub_group_block_read2(block);
  passed[id] = rows.x;
  sub_group_barrier(CLK_LOCAL_MEM_FENCE);
  intel_sub_group_block_write2(block, (uint2)(rows.y, passed[id ^ 1]));
  const int2 at = (int2)(0, get_sub_group_id());
  intel_sub_group_block_write(to, at, intel_sub_group_block_read(from, at + (int2)(4, 1)));
})");
  std::vector<unsigned> data(32);
  std::ranges::generate(data, [n = 0U]() mutable { return n++; });
  const std::vector<unsigned> from{1, 2, 3, 4, 5, 6};
  std::vector<unsigned> to(6);
  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 3, 2};
  run(program, {{16}, {16}},
      {data, Argument::image(from, format, shape), Argument::image(to, format, shape)});
  for (unsigned i = 0; i < data.size(); ++i) EXPECT_EQ(data[i], i % 16 < 8 ? i + 8 : (i - 8) ^ 1) << i;
  EXPECT_THAT(to, testing::ElementsAre(5, 6, 6, 5, 6, 6));
}

}  // namespace
}  // namespace kl::test
