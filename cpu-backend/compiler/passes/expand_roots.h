#pragma once

namespace kl::cpu {

struct Compilation;

/// Computes each inverse root from the processor's estimate and one Newton step, which is several times
/// quicker than a root and a division.
void expand_inverse_roots(Compilation& compilation);

}  // namespace kl::cpu
