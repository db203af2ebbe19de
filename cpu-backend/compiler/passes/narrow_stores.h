#pragma once

namespace kl::cpu {

struct Compilation;

/// Makes a scalar store of each masked store whose mask is a constant with one lane on. LLVM 22 does that
/// too, but where the value was truncated just before, it stores the whole untruncated element.
void narrow_single_lane_stores(Compilation& compilation);

}  // namespace kl::cpu
