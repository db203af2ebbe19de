#pragma once

#include "core/model/recorded_launch.h"

namespace kl::layer {

/// Fills in the source's `copies`, since a program may delete or rewrite a header once it has built with it.
/// This takes any file that is named after the word "include", which is more than the build reads: a compiler
/// chooses among them later.
void copy_headers(RecordedSource& source);

}  // namespace kl::layer
