#include "core/worker/opencl/loaded_code.h"

#include <link.h>

#include <filesystem>
#include <map>
#include <span>

#include "core/support/process.h"
#include "core/support/text.h"
#include "core/worker/backend/listings.h"

namespace kl::worker {
namespace {

template <class Visit>
void for_each_library(Visit visit) {
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* data) {
        (*static_cast<Visit*>(data))(*library);
        return 0;
      },
      &visit);
}

/// Without addresses, so that two listings differ only where their instructions do.
std::string disassemble(const std::string& library) {
  static const std::string objdump = find_program("objdump");
  if (objdump.empty()) return "";
  const ProcessResult result = run_process({.arguments = {objdump, "-d", "-j", ".text", "-M", "intel",
                                                          "--no-show-raw-insn", "--no-addresses", library}});
  const std::size_t start = result.output.find(".text:\n");
  return result.succeeded && start != std::string::npos ? result.output.substr(start) : "";
}

}  // namespace

std::set<std::string> loaded_libraries() {
  std::set<std::string> paths;
  for_each_library([&](const dl_phdr_info& library) { paths.insert(library.dlpi_name); });
  return paths;
}

void describe_loaded_code(const std::set<std::string>& libraries, Build& build) {
  // Sorted by kernel, since the folders' names are hashes.
  std::map<std::string, std::string> paths;
  for_each_library([&](const dl_phdr_info& library) {
    if (!libraries.contains(library.dlpi_name)) return;
    std::string hashes;
    for (const ElfW(Phdr) & segment : std::span(library.dlpi_phdr, library.dlpi_phnum)) {
      // Constants are in the segments that can only be read.
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0) continue;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the dynamic loader gives addresses as integers.
      const auto* start = reinterpret_cast<const char*>(library.dlpi_addr + segment.p_vaddr);
      hashes += content_hash({start, segment.p_memsz});
    }
    paths[std::filesystem::path(library.dlpi_name).filename().string() + hashes] = library.dlpi_name;
  });
  std::string all;
  for (const auto& [identity, path] : paths) {
    all += identity;
    append_listing(build, CodeLanguage::assembly, disassemble(path));
  }
  if (!all.empty()) build.code_hash = content_hash(all);
}

}  // namespace kl::worker
