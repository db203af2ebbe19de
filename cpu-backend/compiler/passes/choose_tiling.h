#pragma once

namespace kl::cpu {

struct Compilation;

/// Decides whether the kernel can observe its work-groups, reading `group * size + local id` as the global
/// id that it is. If it can, global ids are expressed through group and local ids.
void find_groups(Compilation& compilation);

/// Chooses the axis along which lanes lie and, for a kernel that cannot observe its groups, the tile's
/// bounds. Afterwards `Param::global_index` is unused.
void choose_tiling(Compilation& compilation);

}  // namespace kl::cpu
