#pragma once

namespace kl::cpu {

struct Compilation;

/// Makes `entry`, a `PreparedLaunch::Entry`: for each tile it runs the regions, each for all the work-items
/// that are due there, until none is left. It is then the module's only function body.
void build_entry(Compilation& compilation);

}  // namespace kl::cpu
