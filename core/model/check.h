#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace kl {

struct Digest;

/// How one buffer differs from its reference. An error is infinite where only one side is finite.
struct Difference {
  std::string buffer;
  std::uint64_t compared = 0;    ///< Numbers, not elements.
  std::uint64_t mismatches = 0;  ///< Numbers outside the tolerance.
  /// Numbers outside it too, but where rounding may be the cause: they prove neither right nor wrong.
  std::uint64_t unresolved = 0;
  /// The experiment's own tolerance would also pass a kernel that left the buffer as it was.
  bool too_coarse = false;
  double max_absolute = 0;
  double max_relative = 0;
  double max_ulp = 0;
  double rtol = 0;  ///< The tolerances applied to the worst number.
  double atol = 0;
  /// The number that is furthest out, measured in tolerances.
  std::uint64_t worst_element = 0;
  std::uint64_t worst_component = 0;
  double worst_actual = 0;
  double worst_expected = 0;
};

/// What a launch left in one buffer, so that another run can tell whether it gave the same answer.
struct OutputRecord {
  std::string buffer;
  std::string hash;
  std::shared_ptr<const Digest> digest;  ///< Null when the launch left the buffer as it was.
};

/// What outputs were compared with.
enum class Reference { none, expected, baseline, vote };
std::string_view to_string(Reference reference);

/// Why a cell that ran is unchecked.
enum class Gap {
  none,
  alone,             ///< No reference, and no other driver or variant to agree with.
  reference_failed,  ///< The reference did not build or run.
  no_output,         ///< The launch changed no buffer.
  only_nan,          ///< All that it wrote is NaN.
  too_coarse         ///< The comparison could not have told right from wrong.
};
std::string_view to_string(Gap gap);  ///< As in the file: "reference-failed".

struct Check {
  Reference against = Reference::none;  ///< `none` whenever there is a gap.
  std::string reference;                ///< In words: "baseline 'serial' built by g++", "builtin, pocl".
  Gap gap = Gap::none;
  std::string detail;         ///< The gap's cause, as a clause.
  bool is_reference = false;  ///< Its outputs are the reference's own, so their match proves nothing.
  std::vector<Difference> buffers;
  std::vector<std::string> stray_writes;  ///< Arguments whose guard zones were written.
  std::vector<std::string> unstable;      ///< Outputs that changed between identical launches.
  std::vector<OutputRecord> outputs;      ///< Every buffer but the scratch ones.

  bool passed() const;
  /// The worst over all buffers.
  double max_absolute() const;
  double max_relative() const;
  double max_ulp() const;
};

}  // namespace kl
