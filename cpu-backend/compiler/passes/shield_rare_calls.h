#pragma once

namespace kl::cpu {

struct Compilation;

/// Sends calls on unlikely paths through wrappers that save the vector registers themselves. The likely path
/// would otherwise keep its values in memory, in case the call is made.
void shield_rare_calls(Compilation& compilation);

}  // namespace kl::cpu
