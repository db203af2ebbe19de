#pragma once

#include <set>
#include <string>

#include "core/model/build.h"

/// PoCL shows no code through the API without compiling it all again, but it loads each kernel as a shared
/// library from its cache. Those libraries are the very code that is measured.
namespace kl::worker {

/// The paths of the shared libraries in this process.
std::set<std::string> loaded_libraries();

/// Sets the build's code hash from the libraries' instructions, and its listing where objdump is installed.
void describe_loaded_code(const std::set<std::string>& libraries, Build& build);

}  // namespace kl::worker
