// The JSON of `clWatchKernelKL`. docs/watching.md describes it.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "cpu-backend/watch/run/launch.h"

namespace kl::cpu::watch {

/// Empty if the text is no valid request.
std::optional<Request> parse_request(std::string_view json);

std::string write_answer(const Layout& layout, const Outcome& outcome);

}  // namespace kl::cpu::watch
