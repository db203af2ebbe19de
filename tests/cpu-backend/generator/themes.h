#pragma once

#include "tests/cpu-backend/generator/grammar.h"

// A theme is a subject that a kernel dwells on. Its patterns are written as those of grammar.h are.
namespace kl::test::grammar {

struct Theme {
  std::string_view name;
  Patterns statements;
  Patterns collective;  ///< for where all the work-items of a group are together
  bool needs_groups = false;
  bool needs_richness = false;
  bool needs_opencl_3 = false;
};

inline const Theme gotos = {
    .name = "goto",
    .statements =
        {
            "$g",
            "$g",
            "$g",
            "{ if ($c) goto $n; $b $n:; }",
            "{ int $n = 0; $n: {$b} if (++$n < 4 && $c) goto $n; }",
            "{ int $n = 0; if ($c) goto $n_middle; $n: {$b} $n_middle: {$b} if (++$n < 3 && $c) goto $n; }",
            "{ int $n = 0; if ($c) goto $n_in; for (; $n < $k; $n++) { {$l} $n_in: {$l} } }",
            ("{ int $n = 0; switch ($i % 3) { case 0: do { {$b} case 1: {$b} case 2: {$b} } "
             "while (++$n < 3); } }"),
            ("{ for (int $n = 0; $n < 3; $n++) { for (int s = 0; s < 3; s++) { if ($c) goto $n_out; "
             "if ($c) goto $n_next; $b } v1++; $n_next:; } v1 *= 3; $n_out:; }"),
        },
    .collective = {"$G"},
};

inline const Theme barriers = {
    .name = "barriers",
    .statements = {"for (uint s = v0 & 3; s > 0; --s) v0 = mixed(v0);", "out[id] = out[id] * 3 + v0;"},
    .collective =
        {
            "{ int $n = 1 + $u % 4; do {$L} while (--$n); }",
            "for (int $n = 1 + $u % 4; $n > 0; --$n) {$L}",
            "for (int $n = 0; $n < 3; $n++) { {$L} if ($C) { SYNC; {$L} } }",
            "{ int $n = 0; while ($n < 3 && $C) { $n++; {$L} SYNC; } }",
            ("for (int $n = 0; $n < 3; $n++) { for (int s = 1 + $u % 4; s > 0; --s) { {$b} "
             "if (s & 2) { SYNC; if ($C) break; } } }"),
            "switch ($u % 4) { case 0: {$B} case 1: SYNC; break; case 2: {$B} }",
            "{ if ($C) goto $n; SYNC; {$B} $n:; }",
            "if ($C) SYNC;",
        },
    .needs_groups = true,
};

// A guard makes each of these valid, and a compiler that forgets the guard gets it wrong.
inline const Theme edges = {
    .name = "32-bit edges",
    .statements =
        {
            "wide[id] += widened(m - id);",
            "wide[id] = wide[id] * 3 + (int)(m + id * $k);",
            "wide[id] = wide[id] * 3 + (uint)(m - id * $k);",
            "l0 ^= (long)signed_sum(m, id) * $k;",
            "{ uint $n = m - id; if ($n < 0x80000000u) { wide[id] += $n; $b } }",
            "{ uint $n = m + id; if ($n < 1024) v0 += in[$n]; }",
            "{ uint $n = a - id; v1 += $n < 1000 ? in[$n + $k] : 3; }",
            "{ int $n = m + id; if ($n >= 0 && $n < 1000) v0 += in[$n + $k]; else {$b} }",
            "{ int $n = m - id; if ($n > 2147483000) v0 += in[$n - 2147483000]; }",
            "{ int $n = m + id; if ($n < 2147483640) l0 += (long)($n + $k); }",
            "{ int $n = m + id; if ($n > -300000000 && $n < 300000000) wide[id] ^= (long)($n * $k); }",
            "{ uint $n = m + id; if ($n < 0x40000000u) wide[id] += (ulong)($n << 2); }",
            "{ uint $n = m + id; if (($n & 3) == 0) v0 += in[($n + 1) & 1023] + $n / 4; }",
            "{ long $n = (long)m + id; if ($n == (int)$n) l0 += (int)$n; else l1 += (uint)$n; }",
            "{ ulong $n = (ulong)(uint)(m + id) - m; if ($n < N) v1 += in[$n]; }",
            "if ((int)(m + id) < (int)a) {$b} else {$b}",
            "if ((uint)(m + id) < a) {$b}",
            "if ((uint)(m - id) > m) {$b}",
            "if ((int)get_global_id(0) < 0) {$b}",
            "wide[id] += (uint)get_global_id(0) + 3 * (long)(int)get_global_id(0);",
            "for (uint s = m + id; s != (uint)(m + id + $k); s++) l1 = l1 * 3 + s;",
            "for (uint s = m, $n = 0; s >= m && $n < 8; s += $k * 40, $n++) { l1 += s; $l }",
            "for (int s = m + id, $n = 0; s < 2147483647 && $n < 5; s++, $n++) l0 ^= (long)s * $k;",
        },
};

inline const Theme volatiles = {
    .name = "volatile",
    .statements =
        {
            "{ volatile uint $n = $i; $b $n += $i; v0 ^= $n; }",
            "{ volatile int $n[4] = {1, 2}; $n[$i & 3] = $i; v1 += $n[$i & 3]; }",
            "for (volatile int $n = 0; $n < ($i & 3); $n++) {$l}",
            "((volatile global uint*)out)[$j * N + id] += $i;",
            "((volatile global uchar*)bytes)[id] = $i;",
            "v0 += ((volatile global const uint*)in)[$i & 1023];",
            ("{ volatile global uint* $n = rows + 8 * id; *$n = $i & 3; "
             "while (*$n != 0) { --*$n; $b *$n = 0; } }"),
        },
    .collective =
        {
            "{ uint $n = $i; SYNC; ((volatile local uint*)tile)[lid] ^= $n; SYNC; }",
            "v0 += ((volatile local uint*)tile)[$i % G];",
            // A histogram as GPU programs write it: claim a bin with a tag, and retry until the tag stays.
            ("{ uint $n = $i & 7, t; SYNC; do { t = (uint)(lid + 1) << 20 | ((claims[$n] + 1) & 0xfffff); "
             "claims[$n] = t; } while (claims[$n] != t); SYNC; v1 += claims[$n] & 0xfffff; }"),
        },
};

inline const Theme atomics = {
    .name = "atomics",
    .statements =
        {
            "atomic_add(&counters[$i & 7], $i);",
            "atomic_inc(&counters[0]);",
            "atomic_dec(&counters[$j]);",
            "TALLY(&tally[$i & 15], $i);",
            "TALLY(&tally[$j], $i);",
            "atomic_add(&counters[1], rotate(atomic_inc(&counters[32]), 29u) * 77777);",
            "atomic_max(&counters[8 + $j], $i);",
            "atomic_xor(&counters[16], $i);",
            "atomic_min((global int*)&counters[24 + (id & 7)], (int)$i);",
            "atom_add((global ulong*)counters + 17 + ($i & 1), (ulong)$w);",
            "{ uint $n = $i; v0 += atomic_xchg(&out[$j * N + id], $n); }",
            "{ uint $n = $i & 15; v1 += atomic_cmpxchg(&rows[8 * id + $j], $n, $n + 5); }",
            ("{ uint $n = $i, old = 0, seen; "
             "while ((seen = atomic_cmpxchg(&counters[2], old, old + $n)) != old) old = seen; }"),
        },
    .collective =
        {
            "{ bool $n = $c; SYNC; if ($n) atomic_xor(&counters[17], atomic_inc(&bins[0]) * 77777); SYNC; }",
            "{ uint $n = $i; SYNC; if ($n & 8) atomic_add(&bins[$n & 7], $n); SYNC; }",
            "{ uint $n = $i; SYNC; for (uint s = $n & 3; s > 0; s--) atomic_max(&bins[s], $n + s); SYNC; }",
        },
};

inline const Theme calls = {
    .name = "calls",
    .statements =
        {
            "{ uint $n[M] = {v0, v1}; *fans(in, $n, $i, $i) += 3; v1 ^= $n[$i % M]; }",
            "$v = inner(in, $i, $i);",
            "$v ^= outer(in, $i, $u);",
            "if (inner(in, $i, $u) & 1) {$b}",
            "update(in, &v1, $i, $i);",
            "update(in, $c ? &v0 : &v1, $i, $u);",
            "emit(out + $j * N + id, $i);",
        },
    .collective = {"{ uint $n = $i; pass_on(tile, lid, &$n, $u % 3); v0 += $n; }"},
};

/// The functions that the theme of calls uses. `p`, `r` and `a` are all that their expressions may read.
inline constexpr std::string_view called_functions =
    R"(CALLED uint inner(global const uint* in, uint p, uint a) {
uint r = 5;
for (int i = 0; i < (p & 3); i++) { if ($c) return $i; r += $i; }
return r;
}
CALLED uint outer(global const uint* in, uint p, uint a) {
uint r = inner(in, p, a), held[4] = {p, a, r};
if ($c) return inner(in, $i, r);
held[$i & 3] += $i;
return held[r & 3];
}
CALLED void update(global const uint* in, uint* target, uint p, uint a) {
uint r = *target;
if ($c) return;
*target = r * 3 + inner(in, $i, a);
}
CALLED uint* stir(global const uint* in, uint* words, uint p, uint a) {
uint r = words[p % M];
uchar bytes[8] = {p, a, r};
for (int i = 0; i < (a & 3); i++) { bytes[$i & 7] += $i; words[$i % M] ^= bytes[i] + get_global_size(0); }
if ($c) update(in, words + r % M, $i, a);
return words + outer(in, bytes[r & 7], $i) % M;
}
CALLED void emit(global uint* target, uint p) { if (p & 1) *target += p; }
CALLED void pass_on(local uint* tile, uint lid, uint* value, uint rounds) {
for (uint i = 0; i < rounds; i++) { SYNC; tile[lid] = *value; SYNC; *value += tile[(lid + 1) % G]; }
}
)";

inline const Theme private_arrays = {
    .name = "private arrays",
    .statements =
        {
            "{ uint $n[3][5] = {{1}, {v0, v1}}; $n[$i % 3][$i % 5] += $i; $b v0 += $n[$j % 3][$i % 5]; }",
            "{ uchar $n[16] = {0}; for (int s = 0; s < ($i & 15); s++) $n[s] = v0 >> s; v1 += $n[$i & 15]; }",
            "{ long $n[4] __attribute__((aligned(64))) = {l0}; $n[$i & 3] ^= $w; l0 = $n[$u & 3]; }",
            "{ uint* $n = many + ($i & 3); for (int s = 0; s < ($i & 3); s++) *$n++ += $i; v0 ^= *$n; }",
            "((uchar*)many)[$i % (4 * M)] = $i;",
            "vstore4($q, 0, many + ($i & 3));",
            "q += vload4(0, many + ($i & 3));",
            "for (int s = $i & 7; s > 0 && many[s - 1] > many[s]; s--) many[s] += many[s - 1];",
            "{ Record $n[2] = {record, records[id]}; $n[$i & 1].values[$i % 3] ^= 5; record = $n[$i & 1]; }",
        },
    .collective = {"{ uint $n[4] = {$i, $i}; SYNC; {$B} v0 += $n[$i & 3]; }"},
    .needs_richness = true,
};

inline const Theme generic_pointers = {
    .name = "generic pointers and program variables",
    .statements =
        {
            "{ uint* $n = $c ? (uint*)(out + id) : &v0; $b *$n += $i; }",
            "{ uint* $n[3] = {&v1, rows + 8 * id, kept + id}; *$n[$i % 3] ^= $i; v0 += *$n[$u % 3]; }",
            ("{ uint* $n = &v1; for (int s = 0; s < ($i & 7); s++) { *$n += s; "
             "$n = $c ? $n : (uint*)(kept + id); } }"),
            "kept[id] = kept[id] * 3 + $i;",
            "v1 += kept[id] + factors[id & 1];",
        },
    .collective =
        {"{ uint $n_add = $i; uint* $n = $c ? (uint*)(tile + lid) : &v0; SYNC; *$n += $n_add; SYNC; }"},
    .needs_opencl_3 = true,
};

inline constexpr std::string_view program_variables = R"(global uint kept[1200];
global uint factors[2] = {7, 11};
)";

inline const Theme sub_groups = {
    .name = "sub-groups",
    .statements = {"out[id] = out[id] * 3 + v0;"},
    .collective =
        {
            "{ uint $n = $i; among(board, lid, 1, $u % 9, &$n); $v = $n; }",
            "{ uint $n = $i; among(board, lid, 1, $k, &$n); if ($n & 1) {$b} }",
            "{ uint $n = $i; among(board, lid, $c, $k - 1, &$n); v0 ^= $n; }",
            "{ uint $n = $u; among(board, lid, $c, $k - 1, &$n); {$B} v1 += in[$n & 1023]; }",
            "among(board, lid, $i & 3, $k - 1, &v1);",
            "{ uint $n = id; among(board, lid, $i & 3, $u % 7, &$n); v0 += $n; }",
            "{ uint $n = $i; among(board, lid, 1, 7 + ($k & 1), &$n); v1 ^= $n; }",
        },
    .needs_groups = true,
    .needs_opencl_3 = true,
};

/// `among` replaces a work-item's value `turns` times, by an operation among those that take the same turn.
/// The oracle knows no sub-groups, and works out each result in local memory. Operations from 7 need
/// everyone.
inline constexpr std::string_view sub_group_functions = R"(#ifdef __OPENCL_VERSION__
void among(local uint* board, uint lid, uint turns, uint operation, uint* value) {
if (operation == 8) { *value = work_group_scan_exclusive_add(*value); return; }
for (uint turn = 0; turn < turns; turn++) {
const uint x = *value;
if (operation == 0) *value = sub_group_non_uniform_reduce_add(x);
else if (operation == 1) *value = sub_group_non_uniform_scan_inclusive_max(x);
else if (operation == 2) *value = sub_group_non_uniform_scan_exclusive_xor(x);
else if (operation == 3) *value = sub_group_broadcast_first(x) + 1;
else if (operation == 4) *value = sub_group_ballot_bit_count(sub_group_ballot(x & 1));
else if (operation == 5) *value = sub_group_clustered_reduce_add(x, 4);
else if (operation == 6) *value = sub_group_non_uniform_any(x % 5 == 0) ? x + 1 : x * 3;
else *value = sub_group_shuffle(x, x % get_sub_group_size());
}
}
#else
void among(local uint* board, uint lid, uint turns, uint operation, uint* value) {
const uint span = operation == 8 ? G : operation == 5 ? 4 : LANES;
const uint first = lid / span * span, end = min(first + span, (uint)G);
for (uint turn = 0; turn < 3; turn++) {
const uint x = *value;
SYNC; board[2 * lid] = x; board[2 * lid + 1] = turn < turns; SYNC;
if (turn >= turns) continue;
uint r = 0;
for (uint i = end; i-- > first;) {
const uint other = board[2 * i];
if (!board[2 * i + 1]) continue;
if (operation == 0 || operation == 5 || (operation == 8 && i < lid)) r += other;
if (operation == 1 && i <= lid) r = max(r, other);
if (operation == 2 && i < lid) r ^= other;
if (operation == 3) r = other + 1;
if (operation == 4) r += other & 1;
if (operation == 6) r |= other % 5 == 0;
if (operation == 7 && i == first + x % (end - first)) r = other;
}
*value = operation != 6 ? r : r ? x + 1 : x * 3;
}
}
#endif
)";

inline const std::vector<const Theme*> themes = {
    &gotos, &barriers, &edges, &volatiles, &atomics, &calls, &private_arrays, &generic_pointers, &sub_groups};

}  // namespace kl::test::grammar
