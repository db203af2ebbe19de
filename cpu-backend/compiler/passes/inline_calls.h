#pragma once

namespace kl::cpu {

struct Compilation;

/// Leaves the kernel as the module's only function body, since barriers and ids must be seen where they act.
/// Drops `restrict` and type-based alias facts, which are untrue across barriers and in much GPU code.
void inline_calls(Compilation& compilation);

}  // namespace kl::cpu
