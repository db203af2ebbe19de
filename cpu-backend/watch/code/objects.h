#pragma once

#include "cpu-backend/watch/code/draft.h"

namespace kl::cpu::watch {

/// Stands for a variable's value until the kernel gives it one. Its argument is the declaration's site.
inline constexpr llvm::StringRef unset_prefix = "kl.unset.";

/// Loads the arguments of `kernel`, whose body the draft has taken, and lists the objects among them.
void bind_arguments(Draft& draft, llvm::Function& kernel);

/// Turns scalar and vector variables into values. A trace keeps those with names in memory, to see them.
void promote_variables(Draft& draft);

/// Lists the variables that are left in memory as objects.
void list_variables(Draft& draft);

/// Notes that `site` may reach whichever objects `pointer` can lead to.
void note_reach(Draft& draft, const llvm::Value& pointer, const Site& site);

/// Replaces every variable with its object's `Address`. Returns what `locate_objects` is to give.
std::vector<llvm::Constant*> give_addresses(Draft& draft);

}  // namespace kl::cpu::watch
