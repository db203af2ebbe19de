#pragma once

#include "core/data/compare.h"
#include "core/run/guess/guess.h"
#include "core/run/launch/worker_cell.h"

/// One watched run of a guess.
namespace kl {

struct Probe {
  bool ran = false;
  /// By argument, for buffers and local memory that are too small but may grow: the bytes that they need.
  std::map<std::string, std::uint64_t> lacking;
  std::map<std::string, std::uint64_t> reached;  ///< The same for all that were touched.
  bool reaches_back = false;                     ///< Before the start of a buffer.
  /// What more room cannot mend, weighted so that less is better. 0 is nothing.
  int faults = 0;
  bool is_idle = false;  ///< It stays in bounds, but changes nothing or writes only NaN.
  std::string trouble;   ///< The gravest of them, as a clause.

  /// Races and reads of unwritten memory count less than this, and leave a launch usable.
  static constexpr int grave = 10;
};

/// Whether every size follows the launch's extents, so that a small launch stands for a large one.
bool scales(const Guess& guess);

/// The guess's problem with every extent at `side`, or as it is for 0: the largest, if there are several.
Values problem_at(const Guess& guess, std::uint64_t side);

/// The sides of small launches are multiples of this.
std::uint64_t smallest_side(const Guess& guess);

/// The first cell of a variant on the built-in device.
Cell cell_at(const Guess& guess, const Values& problem, std::size_t variant = 0);

Probe probe(const Session& session, const Guess& guess, std::uint64_t side, std::size_t variant = 0);

/// The buffers that a launch changed, by their index.
using Outputs = std::map<std::size_t, BufferData>;
Outputs outputs_of(const Session& session, const Guess& guess, std::uint64_t side, std::size_t variant = 0);

/// Whether there are some, near enough to be meant as the same. A run judges them strictly.
bool are_alike(const Outputs& outputs, const Outputs& expected);

}  // namespace kl
