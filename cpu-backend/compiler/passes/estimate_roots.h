#pragma once

namespace kl::cpu {

struct Compilation;

/// Computes `rsqrt(x)` and `1 / sqrt(x)` of floats from the processor's estimate and one Newton step, to
/// about 1 ulp. That is several times quicker than a root and a division. Correctly rounded division is left
/// alone.
void estimate_roots(Compilation& compilation);

}  // namespace kl::cpu
