#pragma once

#include "cpu-backend/compiler/jit/version.h"
#include "cpu-backend/compiler/specialisation.h"

namespace kl::cpu {

/// Compiles `kernel` for launches that `facts` admits. Throws `CompileError`.
///
/// With `KERNEL_LAB_CPU_DUMP` set to a folder, each pass leaves its verified IR and its time there.
Version compile_version(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts,
                        Tactic tactic = {});

/// The same, to text with source lines.
Explanation explain_version(const ProgramIr& program, const KernelInfo& kernel, const Specialisation& facts,
                            Tactic tactic = {});

/// The same code as `compile_version` gives, in object files that have their line tables.
std::vector<std::string> compile_with_lines(const ProgramIr& program, const KernelInfo& kernel,
                                            const Specialisation& facts, Tactic tactic = {});

}  // namespace kl::cpu
