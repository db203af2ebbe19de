#pragma once

namespace kl::cpu {

struct Compilation;

/// Replaces reads of an image's format with the format that the variant is specialised on.
void fold_image_formats(Compilation& compilation);

}  // namespace kl::cpu
