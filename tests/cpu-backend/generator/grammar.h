#pragma once

#include <string_view>
#include <vector>

// The patterns from which every kernel is made; themes.h adds more. In a pattern:
//
//   $T  the pattern's own integer type       $U  its unsigned type, of at least 32 bits
//   $e  an expression of that type           $v  a variable of that type
//   $i  a uint expression                    $w  one of any integer type
//   $f  a float expression                   $q  a uint4 one
//   $c  a condition                          $n  a name of the pattern's own
//   $k  a number from 1 to 7                 $K  a uint literal
//   $j  an int from 0 to 7, such as a loop's counter
//   $u, $C, $J  the same as $i, $c and $j, but with one value in a whole group
//   $b  statements that only some work-items may reach
//   $l  the body of a loop counted by $n, which work-items may leave separately
//   $g  a random graph of blocks, joined by `goto`
//   $B, $L, $G  the same as $b, $l and $g, but the work-items of a group stay together
//
// A kernel is lean or rich. A lean one keeps to integers, and so compiles quickly and is nearly always
// vectorised. A rich one also has floats, vectors, structs and private arrays.
//
// Races are ruled out by ownership. A work-item writes only its own elements of the global arrays. `tile`,
// `bins`, `claims` and `shared` are written only between two barriers of one pattern, and so can be read
// anywhere else. Each group of `counters` is changed by one commutative operation, as is all of `tally`, and
// only the set of tickets that a counter hands out is ever used. `alias` may be the same buffer as `out`.
namespace kl::test::grammar {

using Patterns = std::vector<std::string_view>;

inline constexpr std::string_view preamble = R"(#pragma OPENCL FP_CONTRACT OFF
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
typedef struct { uchar tag, flag; short small; int values[3]; ulong wide; float2 point; } Record;
constant uint table[8] = {3, 0xffffffff, 0, 77, 0x80000000, 1, 1000, 65536};
float tame(float x) { return clamp(x, -1000.0f, 1000.0f) + 0.0f; }
uint mixed(uint x) { return (x ^ x >> 3) * 621u + 331u; }
uint divide(uint x, uint y) { if (y == 0) return x; return x / y; }
int signed_rest(int x, int y) { return y > 0 ? x % y : x; }
int signed_sum(int x, int y) { return (y > 0 ? x <= 2147483647 - y : x > -2147483647 - y) ? x + y : y; }
long widened(uint x) { return x < 0x80000000u ? (long)x + 1 : 7; }
uint peek(global const uint* in, uint at) { if (at >= 1024) return 9; return in[at]; }
Record changed(Record r, uint x) { r.values[x % 3] ^= x; if (x & 4) r.tag++; return r; }
)";

// Leaves.

inline const Patterns uniform_leaves = {"u0", "u1", "a",  "(uint)b", "(uint)n",
                                        "m",  "$k", "$K", "$J",      "in[$k]"};
inline const Patterns uniform_group_leaves = {"group", "(uint)get_local_size(0)", "in[group]", "tile[0]"};

inline const Patterns leaves = {
    "id",
    "id",
    "x",
    "y",
    "$j",
    "in[id]",
    "in[id + $j]",
    "in[2 * id + 1]",
    "in[3 * id + $j]",
    "in[$j * N + id]",
    "in[id * 8 + $j]",
    "in[N - 1 - id]",
    "in[y * W + $j]",
    "in[$j * W + x]",
    "in[id / $k]",
    "in[id % $k]",
    "in[(uchar)(id + 250)]",
    "in[(uint)id + 0xfffffff9u + (a | 7) % 16]",
    "in[(char)id + 128]",
    "in[max((int)id - $k, 0)]",
    "in[min((int)x + $k, W - 1)]",
    "((uint)id - $ku < n ? in[(uint)id - 1] : 2)",
    "((uint)id + 0x7ffffff8u)",
    "get_global_id(0)",
    "m - (uint)id",
    "m + (uint)id",
    "out[$j * N + id]",
    "bytes[id]",
    "wide[id]",
    "((global const uchar*)in)[id + $j]",
    "((global const short*)in)[id]",
    "in[x * get_global_size(1) + y]",
    "alias[$j * N + id]",
    "in[y * W + x + 1]",
    "((global const ulong*)in)[id + 1]",
    "in[id >> 1]",
    "in[id ^ 1]",
};
inline const Patterns rich_leaves = {
    "((uint)id + 0xfffffff0u)",
    "records[id].values[$j % 3]",
    "record.small",
    "record.wide",
    "record.tag",
    "few[$j % 3]",
    "many[$j]",
    "q.x",
    "q.w",
    "bytes4.y",
};
inline const Patterns group_leaves = {
    "lid",
    "lid",
    "get_local_id(0)",
    "get_local_id(1)",
    "tile[lid]",
    "tile[G - 1 - lid]",
    "tile[(lid + $k) % G]",
    "tile[$j % G]",
    "bins[lid & 7]",
    "tile[get_local_id(0) * get_local_size(1) + get_local_id(1)]",
    "tile[get_local_id(0)]",
    "shared[group * G + (lid + 1) % G]",
    "(lid >= $k ? tile[lid - 1] : 0)",
};

// Expressions. Signed arithmetic goes through unsigned, where overflow is defined.

inline const Patterns arithmetic = {
    "($T)(($U)$e + ($U)$e)",
    "($T)(($U)$e - ($U)$e)",
    "($T)(($U)$e * ($U)$e)",
    "($T)(($U)$e + $k)",
    "($T)(($U)$e * $k)",
    "($T)($e ^ $e)",
    "($T)($e & $e)",
    "($T)($e | $e)",
    "($T)~$e",
    "($T)($e >> $k)",
    "($T)(($U)$e << ($i & 31))",
    "($T)($e >> ($i & 7))",
    "($T)($e / $k)",
    "($T)($e % ($k + 2))",
    "($T)($e / ($T)(($e & 63) + 1))",
    "($T)($c ? $e : $e)",
    "($T)$w",
    "($T)$c",
    "min($e, $e)",
    "max($e, $e)",
    "($T)divide($i, $i & 3)",
    "($T)signed_rest($i, $i)",
    "($T)signed_sum($i, $i)",
    "($T)widened($i)",
    "($T)peek(in, $i)",
    "($T)in[$i & 1023]",
    "($T)table[$i & 7]",
    "rotate($e, $e)",
    "popcount($e)",
    "clz($e)",
    "add_sat($e, $e)",
    "mul_hi($e, $e)",
    "sub_sat($e, $e)",
    "hadd($e, $e)",
};
inline const Patterns rich_arithmetic = {
    "($T)many[$i % M]",      "($T)few[$i % 3]", "($T)record.values[$i % 3]",
    "($T)(int)tame($f * 8)", "($T)$q.z",        "($T)($c ? few : many)[$i % 3]",
};

// Variables stay within 1000, so that no product of a few of them overflows.
inline const Patterns float_leaves = {"f0",   "f1",     "(float)d0",        "reals[id]", "record.point.y",
                                      "0.5f", "$k.25f", "(float)(id % 100)"};
inline const Patterns float_arithmetic = {
    "($f + $f)", "($f - $f)",      "(tame($f) * tame($f))",  "fmin($f, $f)",     "fabs($f)",
    "floor($f)", "($c ? $f : $f)", "(float)((int)$i % 500)", "(float)(uchar)$i", "(float)(d0 * $f + 0.1)",
};

inline const Patterns vector_leaves = {"q",
                                       "q.wzyx",
                                       "vload4(id, in)",
                                       "vload4(0, in + id + $j)",
                                       "((global const uint4*)in)[id]",
                                       "convert_uint4(bytes4)",
                                       "vload3(id, in).xyzx",
                                       "convert_uint4(((global const uchar4*)in)[id])"};
inline const Patterns vector_arithmetic = {
    "((uint4)($i, $i, $k, $u))",
    "($q + $q)",
    "($q * $i)",
    "($q >> $k)",
    "min($q, $q)",
    "select($q, $q, $q > $q)",
    "($c ? $q : $q)",
    "shuffle($q, $q)",
    "as_uint4(as_ushort8($q) + (ushort)$i)",
    "((uint4)($q.lo, $q.odd))",
};

inline const Patterns conditions = {
    "($e < $e)",  "($e >= $e)", "(($e & 3) == ($e & 3))", "($i % $k == 0)", "(($i & $k) != 0)", "($c && $c)",
    "($c || $c)", "(!$c)",
};
inline const Patterns varying_conditions = {
    "(id < n)",           "(x > 0 && x < W - 1)",       "(y == $j)", "(id == $j)",
    "((int)id - $k < b)", "((uint)id - $ku < $u % 64)", "$C",
};
inline const Patterns rich_conditions = {"($f < $f)", "any($q > $q)"};
inline const Patterns uniform_conditions = {"(($J & $k) != 0)", "(($u >> $k & 1) != 0)"};
inline const Patterns group_conditions = {
    "(lid < $u % (G + 1))",       "(lid == 0)", "(lid >= $j)", "(lid % $k == 0)", "(get_local_id(0) < $j)",
    "(lid <= $u % 16 && lid > 1)"};

// Statements.

inline const Patterns assignments = {
    "$v = $e;",
    "$v = $e;",
    "$v ^= $e;",
    "$v = $u;",
    "v0 = mixed(v0 + $j);",
    "out[id] = out[id] * 3 + v0;",
    "$v = $j;",
    "out[$j * N + id] = $i;",
    "out[$j * N + id] += $i;",
    "out[$i % 8 * N + id] ^= $i;",
    "rows[id * 8 + $j] = $i;",
    "rows[id * 8 + $i % 8] += $i;",
    "bytes[id] = $i;",
    "wide[id] += $w;",
    "pairs[2 * id] = $i; pairs[2 * id + 1] = $i;",
    "pairs[2 * id + 1] += $i;",
    "if (id == 0) rows[8 * N] += $i;",
    "alias[$j * N + id] += $i;",
};
inline const Patterns rich_assignments = {
    "f0 = tame($f);",
    "f1 = tame(f1 + $f);",
    "d0 = tame(d0 * 0.75 + $f);",
    "q = $q;",
    "q.y += $q.xz.y;",
    "bytes4 = convert_uchar4_sat($q >> 23);",
    "many[$i % M] = $i;",
    "many[$j] += $i;",
    "few[$i % 3] ^= $i;",
    "*($c ? &v0 : &few[1]) += $i;",
    "record.values[$i % 3] = $i;",
    "record.wide += $w;",
    "record.point.y = tame($f);",
    "record = changed(record, $i);",
    "vstore4($q, 2 * id, rows);",
    "reals[id] = tame($f);",
    "records[id] = record;",
    "record = records[id];",
    "records[id].small = $i;",
    "vstore3($q.xyz, 0, rows + 8 * id + 3);",
    "((global uchar4*)pairs)[id] = bytes4;",
    "wide[id] ^= records[id].wide + records[id].tag;",
};

inline const Patterns control = {
    "if ($c) {$b}",
    "if ($c) {$b} else {$b}",
    "if ($C) {$b} else if ($c) {$b}",
    "switch ($i % 5) { case 0: {$b} case 1: {$b} break; case 3: {$b} break; default: {$b} }",
    "for (int $n = 0; $n < $k; $n++) {$l}",
    "for (int $n = 0; $n < b; $n++) {$l}",
    "for (uint $n = 0; $n < ($u & 7); $n++) {$l}",
    "for (int $n = 0; $n < ($i & 7); $n++) {$l}",
    "for (int $n = $i & 7; $n >= 0; $n -= 2) {$l}",
    "for (size_t $n = id & 3; $n < 8; $n += $k) {$l}",
    "{ int $n = 8; while ($n > 0 && $c) { $n--; $l } v0 += $n; }",
    "{ int $n = -1; do { $n++; $l } while ($n < 7 && $c); v1 ^= $n; }",
    "for (int $n = id; $n < 3 * N - n; $n += N) { stream[$n] += in[$n] ^ $i; }",
    "for (uint $n = id; $n < 4 * n; $n += N) { v0 += in[$n]; $b }",
    "for (int $n = 0; $n < 8; $n++) { out[id] += in[$n * N + id] * in[y * 8 + $n]; }",
};
inline const Patterns rich_control = {
    "for (int $n = 0; $n < b * 9; $n++) { v0 = v0 * 3 + in[$n % 8 * N + id]; }",
    "for (int $n = 0; $n < 9 * b; $n++) { v1 += in[$n * N + id] ^ $i; $b }",
    "for (uint $n = 0; $n < ROWS; $n++) { out[id] += in[$n * N + id] * in[$n]; }",
    "for (int $n = 0; $n < ROWS; $n++) { f0 = tame(f0 + (in[id * ROWS + $n] & 15)); }",
    "for (int $n = id; $n < ROWS * n; $n += N) { v0 = v0 * 5 + in[$n]; if ($c) break; }",
    "for (int $n = 0; $n < ROWS; $n++) { v1 += in[y * ROWS + $n] * in[$n * W + x]; }",
    "for (int $n = in[id] & 31; $n < (in[id + 1] & 63); $n++) { v0 += in[in[id * 4 + $n] & 1023]; }",
    "for (int $n = 0; $n < M; $n++) { many[$n] += $i + $n; }",
};

inline const Patterns loop_exits = {"if ($c) break;", "if ($c) continue;", "if ($c) { $v = $e; break; }"};
inline const Patterns uniform_loop_exits = {"if ($C) break;", "if ($C) continue;"};
inline const Patterns kernel_exits = {"if ($c && $c) return;", "if ($c) goto done;", "if (id >= n) return;"};

/// For where all the work-items of a group are together.
inline const Patterns collective = {
    "u0 = $u;",
    "u1 = mixed(u1) + $u;",
    "if ($C) {$B}",
    "if ($C) {$B} else {$B}",
    "for (int $n = 0; $n < $k; $n++) {$L}",
    "for (int $n = 0; $n < ($u & 3); $n++) {$L}",
    "SYNC;",
    "for (int $n = 0; $n < ROWS; $n++) { v0 += in[$n * N + id]; }",
    "{ uint $n = $i; SYNC; tile[lid] = $n; SYNC; }",
    "{ uint $n = $i; bool $n_on = $c; SYNC; if ($n_on) tile[G - 1 - lid] += $n; SYNC; }",
    "{ uint $n = $i; SYNC; shared[group * G + lid] = $n; SYNC; }",
    ("{ SYNC; for (uint s = HALF; s > 0; s >>= 1) { if (lid < s && lid + s < G) tile[lid] += tile[lid + s]; "
     "SYNC; } }"),
    ("{ for (int s = 1; s < G; s *= 2) { SYNC; if (lid % (2 * s) == 0 && lid + s < G) tile[lid] ^= tile[lid "
     "+ "
     "s]; } SYNC; }"),
    "for (int s = 1; s < G; s <<= 1) { uint t = lid >= s ? tile[lid - s] : 0; SYNC; tile[lid] += t; SYNC; }",
    "{ SYNC; if (lid == 0) for (int s = 1; s < G; s++) tile[0] += tile[s]; SYNC; }",
    ("{ SYNC; event_t e = async_work_group_copy(tile, in + group + $k, G, 0); wait_group_events(1, &e); "
     "SYNC; "
     "}"),
};

}  // namespace kl::test::grammar
