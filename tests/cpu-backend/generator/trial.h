#pragma once

#include <array>
#include <functional>
#include <string>

#include "tests/cpu-backend/generator/case.h"

namespace kl::test {

enum Verdict : char { agreed, mismatch, hang, crash, refusal, invalid_case };
inline constexpr std::array verdict_names = {"agreed", "mismatch", "hang",
                                             "crash",  "refusal",  "invalid case"};

struct Outcome {
  Verdict verdict = agreed;
  std::string detail;
};

/// Compares the driver's buffers with the oracle's after each launch. `on_start` is called once the oracle is
/// done and the driver's work begins.
Outcome try_case(const Driver& driver, const Case& test, const std::string& options,
                 const std::function<void()>& on_start);

}  // namespace kl::test
