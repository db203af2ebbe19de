#include "core/run/launch/clock.h"

#include <algorithm>

#include "core/stats/estimate.h"
#include "core/support/units.h"

namespace kl {
namespace {

/// The two clocks may disagree by this much.
constexpr double clock_skew = 1.1;
constexpr double clock_slack_ns = 20e3;
/// No device starts and ends a kernel faster, and no driver takes longer to hand one over.
constexpr double shortest_launch_ns = 10;
constexpr double longest_overhead_ns = 5e6;
constexpr std::size_t fewest_samples = 3;

}  // namespace

std::string doubt_clock(const std::vector<double>& kernel_ns, const std::vector<double>& wall_ns,
                        std::uint64_t launches) {
  const double kernel = median(kernel_ns);
  const double wall = median(wall_ns);
  const auto [least, most] = std::ranges::minmax(kernel_ns);
  const double count = std::max(1.0, static_cast<double>(launches));
  // The least gap, because a busy machine can delay any one wait but not all of them.
  double gap = wall;
  for (std::size_t i = 0; i < kernel_ns.size(); ++i) gap = std::min(gap, wall_ns[i] - kernel_ns[i]);

  const bool has_several = kernel_ns.size() >= fewest_samples;
  const bool too_long = kernel > clock_skew * wall + clock_slack_ns;
  const bool too_short = least < 0 || kernel <= shortest_launch_ns * count;
  const bool misses_most = has_several && gap > longest_overhead_ns * count && kernel < wall / 10;
  const bool is_constant = has_several && least == most && kernel < wall / 100;
  if (!too_long && !too_short && !misses_most && !is_constant) return "";
  return "the driver's profiling events say " + format_time(kernel) + " where the host's clock says " +
         format_time(wall) + ", so the samples are by the host's clock";
}

}  // namespace kl
