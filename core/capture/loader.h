#pragma once

#include <filesystem>
#include <string>

#include "core/support/process.h"

/// Which ICD loader a program gets, and another in place of one that has no layers, such as CUDA's.
namespace kl {

/// The path of the OpenCL library in a list of a process's mappings, or in ldd's; or "".
std::string loader_in(const std::string& listing);

bool has_layers(const std::filesystem::path& loader);

/// The lab's own or the system's; "" if neither has layers.
std::string loader_with_layers();

/// If the program would get a loader without layers, adds the variables that give it one with, and the same
/// drivers in the same order. They name folders that are made in `folder`.
void replace_loader(const std::string& program, const std::filesystem::path& folder,
                    Environment& environment);

}  // namespace kl
