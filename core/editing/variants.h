#pragma once

#include "core/editing/toml_document.h"
#include "core/model/outline.h"

/// Adding variants, and keeping their names true.
namespace kl {

/// The source with a copy of the kernel after it, called `name`. Throws Error if the text there is not that
/// kernel.
std::string with_kernel_copied(const std::string& source, const KernelOutline& kernel,
                               const std::string& name);

/// Makes a launch use another kernel. A variant that was named after the old kernel is named after the new.
void choose_kernel(TomlDocument& document, const TomlPath& launch, const std::string& kernel);

/// The variants' names, which default to their kernels'.
std::vector<std::string> variant_names(const TomlDocument& document);

}  // namespace kl
