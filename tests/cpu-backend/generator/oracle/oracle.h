#pragma once

#include "tests/cpu-backend/generator/case.h"

// An interpreter for the subset of OpenCL C in which cases are written. It shares no code with the driver,
// and uses neither Clang nor LLVM.
namespace kl::test::oracle {

/// The order in which groups, and work-items between barriers, take their turns. The two also differ in what
/// unwritten memory holds, so a kernel whose result depends on the order has a race, or reads such memory.
enum class Order { forwards, backwards };

/// Gives the buffers after each launch. Throws `InvalidKernel`.
std::vector<Buffers> interpret(const Case& test, Order order = Order::forwards);

}  // namespace kl::test::oracle
