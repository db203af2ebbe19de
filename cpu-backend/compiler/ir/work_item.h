#pragma once

#include <llvm/IR/Function.h>

#include "cpu-backend/compiler/launch.h"

namespace llvm {
class Loop;
}

namespace kl::cpu {

/// The leading parameters of the function that runs one work-item, and of the regions cut from it. The
/// kernel's own arguments follow. Those marked [3] are one parameter for each dimension.
enum class Param : unsigned {
  position = 0,        ///< [3] i32: within the tile, which for a grouped kernel is the local id
  origin = 3,          ///< [3] the global id, less the offset, of a free tile's first work-item
  group_id = 6,        ///< [3]
  global_index = 9,    ///< [3] the global id less the offset, until it is expressed through those above
  global_size = 12,    ///< [3]
  global_offset = 15,  ///< [3]
  extent = 18,         ///< [3] i32: of this tile
  work_dim = 21,       ///< i32
  scratch,             ///< the thread's scratch memory
  local_memory,        ///< the same, in the local address space
  local_end,           ///< of the last local argument
  private_memory,      ///< the part of scratch memory that holds private arrays
  private_slot,        ///< i32: which copy of each private array is this work-item's
  private_slots,       ///< i32: how many copies there are
  frame,               ///< the values that a whole tile shares between regions
  tally_bytes,         ///< [max_tallies] i64: as in `TallyPlace`
  tally_offset = tally_bytes + max_tallies,  ///< [max_tallies] i64
  first_argument = tally_offset + max_tallies,
};

constexpr unsigned index_of(Param param, unsigned n = 0) {
  return static_cast<unsigned>(param) + n;
}

inline llvm::Argument* parameter(const llvm::Function& function, Param param, unsigned n = 0) {
  return function.getArg(index_of(param, n));
}

/// Work-items wait for each other at calls of these. A barrier is the program's; a yield is the compiler's
/// way to reorder work, and orders no memory.
inline constexpr const char* barrier_name = "kl.barrier";
inline constexpr const char* yield_name = "kl.yield";

bool is_barrier(const llvm::Instruction& instruction);
bool is_yield(const llvm::Instruction& instruction);
bool has_barriers(const llvm::Function& function);
bool has_barriers(const llvm::Loop& loop);

/// Whether passes whose time grows with the square of the number of branches would take minutes.
inline bool is_huge(const llvm::Function& function) {
  constexpr std::size_t max_blocks = 2500;
  return function.size() > max_blocks;
}

/// Declares `barrier_name` or `yield_name` such that LLVM neither copies it nor moves memory across it.
llvm::FunctionCallee declare_stop(llvm::Module& module, const char* name);

/// The address that a load, store or atomic instruction accesses; null for anything else.
llvm::Value* accessed_address(const llvm::Instruction& instruction);

/// How many bytes such an instruction accesses.
std::uint64_t accessed_bytes(const llvm::Instruction& access);

bool is_local_pointer(const llvm::Value* value);

/// Whether only the thread that runs the tile can reach `address`: local memory or other scratch memory.
bool is_thread_owned(const llvm::Value& address, const llvm::Function& function);

}  // namespace kl::cpu
