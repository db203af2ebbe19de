#include "tests/cpu-backend/direct/spirv.h"

#include <fstream>
#include <iterator>

#include "tests/cpu-backend/temporary_folder.h"

namespace kl::test {

std::string compile_to_spirv(const std::string& source, const std::string& options) {
  const TemporaryFolder folder;
  std::ofstream(folder.path / "k.cl") << source;
  const std::string command =
      "cd '" + folder.path.string() + "' && " KL_CLANG " --target=spirv64v1.4 -w -c k.cl -o k.spv " + options;
  // NOLINTNEXTLINE(bugprone-command-processor)
  if (std::system(command.c_str()) != 0) throw std::runtime_error("Clang made no SPIR-V");
  std::ifstream module(folder.path / "k.spv", std::ios::binary);
  return {std::istreambuf_iterator<char>(module), {}};
}

}  // namespace kl::test
