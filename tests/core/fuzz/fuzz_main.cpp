// libFuzzer's entry points. tests/long/fuzz builds and runs this.

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "core/support/files.h"
#include "core/support/names.h"
#include "tests/core/fuzz/parsers.h"

namespace {
const kl::test::Parser* chosen = nullptr;
}

/// Without KL_PARSER it lists the parsers. With it, the last argument is the corpus, which gets the seeds.
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const char* name = std::getenv("KL_PARSER");
  chosen = kl::find_named(kl::test::parsers(), name != nullptr ? name : "");
  if (chosen == nullptr) {
    for (const kl::test::Parser& parser : kl::test::parsers()) std::puts(parser.name.c_str());
    std::exit(name != nullptr ? 2 : 0);
  }
  const std::filesystem::path corpus = (*argv)[*argc - 1];
  for (std::size_t i = 0; std::filesystem::is_directory(corpus) && i < chosen->seeds.size(); ++i) {
    kl::write_file_atomically(corpus / ("seed-" + std::to_string(i)), chosen->seeds[i]);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  kl::test::accepts(*chosen, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
