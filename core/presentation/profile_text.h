#pragma once

#include <string>
#include <vector>

#include "core/model/experiment.h"
#include "core/model/profile.h"
#include "core/presentation/table.h"

/// A profile in words and tables, for the terminal, the window and reports.
namespace kl {

/// "tiled (n=1536, tile=16)".
std::string profile_title(const Profile& profile);

/// A line of one of the experiment's files, trimmed; empty if it has none.
std::string source_line(const Experiment& experiment, const Location& location);

/// The lines that have a figure to show, in their order.
std::vector<LineProfile> costly_lines(const Profile& profile);

/// A row for each of those.
Table line_table(const Profile& profile, const Experiment& experiment);

/// All of one line's figures that are not zero, a phrase each.
std::vector<std::string> describe_line(const Profile& profile, const LineProfile& line);

/// The roofline, the bound, each kernel's resources, and any measured cells: a sentence each.
std::vector<std::string> describe_profile(const Profile& profile);

/// "line 12 reads... (about 60% of the time)", with a capital.
std::string describe(const Advice& advice);

/// "it needs 8.00× the global store sectors (...), most at k.cl:6". Empty if no count explains a difference.
std::string describe_differences(const Profile& slower, const Profile& faster, bool on_gpu);

/// For each problem, why its slowest launch is slower than its fastest: on each device that timed them, or
/// else by the model.
std::vector<std::string> compare_profiles(const std::vector<Profile>& profiles);

inline constexpr const char* no_advice = "No advice: nothing that was counted wastes much time.";

/// Which figures are counted, modelled and measured.
extern const char* const profile_legend;

}  // namespace kl
