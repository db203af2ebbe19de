#pragma once

namespace kl::cpu {

struct Compilation;

/// Chooses how many work-items each region runs at once, says so in a remark, and readies the region for the
/// vectoriser. A region stays scalar where vectors would be wrong or slower.
void plan_lanes(Compilation& compilation);

}  // namespace kl::cpu
