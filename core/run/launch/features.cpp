#include "core/run/launch/features.h"

#include <algorithm>
#include <array>

#include "core/plan/plan.h"
#include "core/support/text.h"

namespace kl {
namespace {

struct Family {
  std::string_view prefix;  ///< of its functions' names
  std::string_view feature;
};

constexpr std::string_view sub_groups = "__opencl_c_subgroups";
constexpr std::string_view collectives = "__opencl_c_work_group_collective_functions";

/// The first that fits a name counts.
constexpr auto families = std::to_array<Family>({
    {"sub_group_shuffle_up", "cl_khr_subgroup_shuffle_relative"},
    {"sub_group_shuffle_down", "cl_khr_subgroup_shuffle_relative"},
    {"sub_group_shuffle", "cl_khr_subgroup_shuffle"},
    {"sub_group_ballot", "cl_khr_subgroup_ballot"},
    {"sub_group_inverse_ballot", "cl_khr_subgroup_ballot"},
    {"sub_group_broadcast_first", "cl_khr_subgroup_ballot"},
    {"sub_group_non_uniform_broadcast", "cl_khr_subgroup_ballot"},
    {"sub_group_non_uniform_reduce", "cl_khr_subgroup_non_uniform_arithmetic"},
    {"sub_group_non_uniform_scan", "cl_khr_subgroup_non_uniform_arithmetic"},
    {"sub_group_non_uniform", "cl_khr_subgroup_non_uniform_vote"},
    {"sub_group_elect", "cl_khr_subgroup_non_uniform_vote"},
    {"sub_group_clustered_reduce", "cl_khr_subgroup_clustered_reduce"},
    {"sub_group_clustered_rotate", "cl_khr_subgroup_rotate"},
    {"sub_group_rotate", "cl_khr_subgroup_rotate"},
    {"sub_group_reduce", sub_groups},
    {"sub_group_scan", sub_groups},
    {"sub_group_broadcast", sub_groups},
    {"sub_group_barrier", sub_groups},
    {"sub_group_any", sub_groups},
    {"sub_group_all", sub_groups},
    {"get_sub_group_", sub_groups},
    {"get_num_sub_groups", sub_groups},
    {"get_max_sub_group_size", sub_groups},
    {"intel_sub_group_", "cl_intel_subgroups"},
    {"work_group_reduce", collectives},
    {"work_group_scan", collectives},
    {"work_group_broadcast", collectives},
    {"work_group_any", collectives},
    {"work_group_all", collectives},
    {"bitfield_insert", "cl_khr_extended_bit_ops"},
    {"bitfield_extract", "cl_khr_extended_bit_ops"},
    {"dot_4x8packed", "cl_khr_integer_dot_product"},
    {"dot_acc_sat", "cl_khr_integer_dot_product"},
});

/// The name that a compiler or NVIDIA's assembler says it does not know, or else nothing.
std::string unknown_name(const std::string& message) {
  for (const std::string_view lead : {"undeclared identifier '", "undeclared function '",
                                      "implicit declaration of function '", "Unresolved extern function '"}) {
    const std::size_t at = message.find(lead);
    if (at == std::string::npos) continue;
    const std::string rest = message.substr(at + lead.size());
    return rest.substr(0, rest.find('\''));
  }
  return "";
}

}  // namespace

std::string lacking_feature(const Build& failed, const Device& device) {
  for (const std::string& line : split(failed.log, '\n')) {
    const std::string name = unknown_name(line);
    const auto family =
        std::ranges::find_if(families, [&](const Family& f) { return name.starts_with(f.prefix); });
    if (family == families.end()) continue;
    // Before OpenCL 3.0 a device tells of sub-groups by an extension, and of collectives not at all.
    if (family->feature == sub_groups && device.has_extension("cl_khr_subgroups")) continue;
    if (family->feature == collectives && device.opencl_version.starts_with("OpenCL 2.")) continue;
    const std::string reason = unmet({.extensions = {std::string(family->feature)}}, device);
    if (!reason.empty()) return fmt::format("{}, for {}", reason, name);
  }
  return "";
}

}  // namespace kl
