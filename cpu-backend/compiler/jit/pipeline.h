#pragma once

#include <functional>

#include "cpu-backend/compiler/jit/version.h"
#include "cpu-backend/compiler/specialisation.h"

namespace kl::cpu {

/// Hears of a version's doubts as soon as they are known, about half way through its compilation.
using DoubtListener = std::function<void(const Doubts&)>;

/// Compiles `kernel` for launches that `facts` admits. Throws `CompileError`.
///
/// With `KERNEL_LAB_CPU_DUMP` set to a folder, each pass leaves its verified IR and its time there.
Version compile_version(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts,
                        Tactic tactic = {}, const DoubtListener& listener = {});

/// The same, to text with source lines.
Explanation explain_version(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts,
                            Tactic tactic = {});

/// The same code as `compile_version` gives, in object files that have their line tables.
std::vector<std::string> compile_with_lines(const ProgramIr& program, const KernelInfo& kernel,
                                            const Specialisation& facts, Tactic tactic = {});

}  // namespace kl::cpu
