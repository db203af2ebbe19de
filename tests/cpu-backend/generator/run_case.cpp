#include <random>

#include "tests/cpu-backend/generator/case.h"

namespace kl::test {

std::uint64_t run_case(const Driver& driver, const Case& test, const std::string& options) {
  using Words = std::vector<std::uint32_t>;
  std::mt19937 random(test.seed);
  const auto noise = [&](std::size_t count) {
    Words words(count);
    // Small numbers make equalities and short loops likely.
    for (std::uint32_t& word : words) word = random() % 3 ? random() : random() % 16;
    return words;
  };
  const std::size_t n = test.work_items;
  const Words in = noise(16 * n + 1024);
  // In the order of the kernel's parameters. Those that hold floats start as zeros.
  std::vector<Words> outputs = {noise(8 * n), noise(8 * n + 1), noise(3 * n), noise(n), noise(n / 4 + 1),
                                noise(2 * n), Words(n),         Words(8 * n), noise(n), noise(32)};

  std::vector<Argument> arguments = {in};
  arguments.insert(arguments.end(), outputs.begin(), outputs.end());
  arguments.insert(arguments.end(),
                   {Argument::value(test.n), Argument::value(test.a), Argument::value(test.b)});
  driver.run(driver.build(test.source, "-w " + options), "test", test.range, arguments);

  std::string bytes;
  for (const Words& words : outputs)
    bytes.append(reinterpret_cast<const char*>(words.data()), 4 * words.size());
  return std::hash<std::string>{}(bytes);
}

}  // namespace kl::test
