#include "tests/cpu-backend/generator/trial.h"

#include <algorithm>
#include <sstream>

#include "tests/cpu-backend/generator/oracle/invalid_kernel.h"
#include "tests/cpu-backend/generator/oracle/oracle.h"

namespace kl::test {
namespace {

void run_launch(const Driver& driver, const Program& program, const Launch& launch, Buffers& buffers) {
  std::vector<Argument> arguments;
  for (const LaunchArgument& argument : launch.arguments) {
    if (argument.kind == LaunchArgument::buffer)
      arguments.emplace_back(buffers[argument.value]);
    else if (argument.kind == LaunchArgument::local_memory)
      arguments.push_back(Argument::local(argument.value));
    else
      arguments.push_back(Argument::value(argument.value));
  }
  driver.run(program, "test", launch.range, arguments);
}

std::string first_difference(const Case& test, const Buffers& actual, const Buffers& expected) {
  const std::size_t buffer = std::ranges::mismatch(actual, expected).in1 - actual.begin();
  const auto [got, wanted] = std::ranges::mismatch(actual[buffer], expected[buffer]);
  std::ostringstream text;
  text << "32-bit word " << got - actual[buffer].begin() << " of " << test.buffers[buffer].name << " is "
       << std::hex << std::showbase << *got << ", not " << *wanted;
  return text.str();
}

}  // namespace

Outcome try_case(const Driver& driver, const Case& test, const std::string& options,
                 const std::function<void()>& on_start) try {
  const std::vector<Buffers> expected = oracle::interpret(test);
  on_start();
  const Program program = driver.build(test.source, "-w " + test.language + " " + options);
  Buffers buffers = initial_buffers(test);
  for (std::size_t i = 0; i < test.launches.size(); ++i) {
    run_launch(driver, program, test.launches[i], buffers);
    if (buffers == expected[i]) continue;
    if (oracle::interpret(test, oracle::Order::backwards) != expected)
      return {invalid_case, "its result depends on the order of work-items, or on unwritten memory"};
    return {mismatch,
            "after launch " + std::to_string(i + 1) + ", " + first_difference(test, buffers, expected[i])};
  }
  return {};
} catch (const oracle::InvalidKernel& error) {
  return {invalid_case, error.what()};
} catch (const std::runtime_error& error) {
  return {refusal, error.what()};
}

}  // namespace kl::test
