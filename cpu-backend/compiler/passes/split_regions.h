#pragma once

namespace kl::cpu {

struct Compilation;

/// Cuts `item` into `regions` at its barriers and yields. A value that is needed past a stop is computed
/// again if it follows from the ids, kept once along each axis on which it is regular, and otherwise kept for
/// every work-item in an array of its own.
void split_regions(Compilation& compilation);

}  // namespace kl::cpu
