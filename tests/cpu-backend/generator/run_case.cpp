#include <random>

#include "tests/cpu-backend/generator/case.h"

namespace kl::test {

std::uint64_t run_case(const Driver& driver, const Program& program, const Case& test) {
  using Words = std::vector<std::uint32_t>;
  std::mt19937 random(test.seed);
  const auto noise = [&](std::size_t count) {
    Words words(count);
    // Small numbers make equalities and short loops likely.
    for (std::uint32_t& word : words) word = random() % 3 ? random() : random() % 16;
    return words;
  };
  const std::size_t n = test.work_items;
  const Words in = noise(80 * n + 1024);
  // In the order of the kernel's parameters. Those that hold floats start as zeros.
  std::vector<Words> outputs = {noise(8 * n),     noise(8 * n + 1), noise(3 * n), noise(n),
                                noise(n / 4 + 1), noise(2 * n),     Words(n),     Words(8 * n),
                                noise(n),         noise(33),        noise(16),    noise(8 * n)};

  const auto launch = [&](std::int32_t limit, std::uint32_t a, std::int32_t b) {
    std::vector<Argument> arguments = {in};
    arguments.insert(arguments.end(), outputs.begin(), outputs.end());
    if (test.aliased) arguments.back() = outputs.front();
    arguments.insert(arguments.end(),
                     {Argument::local(1024), Argument::value(limit), Argument::value(a), Argument::value(b)});
    driver.run(program, "test_" + std::to_string(test.seed), test.range, arguments);
  };
  launch(test.n, test.a, test.b);
  if (test.relaunched) launch(test.n - 1, ~test.a, 8 - test.b);

  std::string bytes;
  for (const Words& words : outputs)
    bytes.append(reinterpret_cast<const char*>(words.data()), 4 * words.size());
  return std::hash<std::string>{}(bytes);
}

}  // namespace kl::test
