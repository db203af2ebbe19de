#pragma once

namespace kl::cpu {

struct Compilation;

/// Turns the kernel into `item`: the work-item functions become parameters or, like the arguments that the
/// variant is specialised on, constants, and `barrier` becomes a stop.
void bind_launch(Compilation& compilation);

}  // namespace kl::cpu
