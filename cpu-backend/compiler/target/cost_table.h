#pragma once

namespace kl::cpu {

/// What operations cost on an instruction set, in issue slots: a simple instruction is 1. Costs only choose
/// between ways to run the same code, so they never change a result.
///
/// The figures are estimates from the instructions that each operation becomes, and not measured latencies.
/// They were settled on the kernels in tests/benchmarks/kernels, on an AMD Zen 5. Run that benchmark after
/// changing one.
struct CostTable {
  // One instruction, scalar or on one register.
  double division = 8;       ///< the divider takes a new operand only every few cycles
  double inverse_root = 9;   ///< an estimate, and a Newton step with its test
  double atomic = 4;         ///< uncontended, or in local memory
  double record_access = 4;  ///< a load or store of up to four words
  double host_call = 60;     ///< saves the vector registers, and runs a function of the C library
  double misprediction = 2;  ///< on average, of a scalar branch that differs between work-items

  // In cycles, for a chain of scalar instructions that each wait for the last.
  double load_latency = 5;
  double product_latency = 3;  ///< or of any arithmetic on floats
  double division_latency = 12;
  double issue_width = 4;  ///< instructions that a cycle has room for

  // For one register's worth of work-items.
  double scalar_beside_vectors = 0.5;  ///< a factor: it issues on ports that the vectors leave idle
  double divergent_branch = 4;         ///< two masks, a test and a jump
  double spaced_load = 5;              ///< up to four vector loads and a shuffle
  double guessed_access = 6;           ///< a test of the addresses, then one access
  double pattern_register =
      1.5;                    ///< for each register's worth that a pattern touches: an access and a shuffle
  double table_register = 1;  ///< for each register of a table: its share of permutations and blends
  double long_product = 24;   ///< the high half of 64 by 64 bits: four products and their carries, twice
  double division_by_word = 24;  ///< of 64 bits by 32, in doubles
  double merged_atomic = 12;     ///< a reduction across the lanes, then one atomic

  // For each lane.
  double lane_loop = 2;            ///< to reach a lane's operands and result on the stack
  double record_lane = 2.5;        ///< a 16-byte access, and its share of the transposition
  double long_division_lane = 10;  ///< 64-bit integers have no vector division
  double gather_lane = 0;
  double scatter_lane = 0;
  double masked_gather_lane = 0;
  double masked_scatter_lane = 0;
};

/// A lane takes an extraction of its address, the access, and an insertion or extraction of its value.
/// Masked, a gather also selects its addresses, and a scatter is a loop whose length is hard to predict.
inline constexpr CostTable avx2_costs{
    .gather_lane = 3, .scatter_lane = 3, .masked_gather_lane = 4, .masked_scatter_lane = 7};

/// The same sequences as on AVX2, on half as many lanes.
inline constexpr CostTable sse_costs = avx2_costs;

/// Gathers and scatters are instructions, and a mask costs them nothing.
inline constexpr CostTable avx512_costs{
    .gather_lane = 2, .scatter_lane = 3, .masked_gather_lane = 2, .masked_scatter_lane = 3};

}  // namespace kl::cpu
