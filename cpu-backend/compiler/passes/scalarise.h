#pragma once

namespace kl::cpu {

struct Compilation;

/// Splits vector values, and the copying and filling of memory, into operations on scalars. The vectoriser
/// can then widen each component across work-items, and SROA can dissolve more of the private arrays.
void scalarise(Compilation& compilation);

}  // namespace kl::cpu
