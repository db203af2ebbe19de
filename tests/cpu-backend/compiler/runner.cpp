#include "tests/cpu-backend/compiler/runner.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "cpu-backend/compiler/frontend/frontend.h"
#include "cpu-backend/runtime/tallies.h"

namespace kl::cpu {
namespace {

constexpr std::size_t page = 4096;

struct alignas(PreparedLaunch::scratch_alignment) ScratchLine {
  std::array<std::byte, PreparedLaunch::scratch_alignment> bytes;
};

std::shared_ptr<const ProgramIr> build_verified(const std::string& source, const std::string& options) {
  const auto program = std::make_shared<ProgramIr>(build(source, "-kl-no-cache " + options));
  program->options.verify = true;
  return program;
}

}  // namespace

GuardedWords::GuardedWords(const std::vector<std::uint32_t>& words)
    : count_(words.size()),
      mapped_bytes_((count_ * sizeof *words_ + page - 1) / page * page + 2 * page),
      mapping_(static_cast<std::byte*>(
          mmap(nullptr, mapped_bytes_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
      words_(reinterpret_cast<std::uint32_t*>(mapping_ + mapped_bytes_ - page) - count_) {
  mprotect(mapping_ + page, mapped_bytes_ - 2 * page, PROT_READ | PROT_WRITE);
  std::ranges::copy(words, words_);
  expose(0, count_);
}

GuardedWords::~GuardedWords() {
  munmap(mapping_, mapped_bytes_);
}

Runner::Runner(const std::string& source, const std::string& options)
    : program_(build_verified(source, options)), code_(program_, 0) {}

PreparedLaunch Runner::run(const NdRange& range, const std::vector<TestArgument>& arguments) {
  const KernelInfo& kernel = program_->kernels.front();
  std::vector<std::byte> block(kernel.arg_block_size);
  std::vector<MemoryRange> memory(kernel.args.size());
  for (std::size_t i = 0; i < kernel.args.size(); ++i) {
    const auto* const* buffer = std::get_if<GuardedWords*>(&arguments.at(i));
    if (buffer) memory[i] = (*buffer)->range();
    const auto bits =
        buffer ? std::bit_cast<std::uint64_t>(memory[i].begin) : std::get<std::uint64_t>(arguments[i]);
    std::memcpy(&block[kernel.args[i].offset], &bits, kernel.args[i].size);
  }
  PreparedLaunch launch = code_.prepare({range, block, memory}, 2);
  ScratchLine rubbish{};
  rubbish.bytes.fill(std::byte{0xa5});
  std::vector<ScratchLine> scratch(launch.scratch_bytes / sizeof(ScratchLine) + 1, rubbish);
  std::byte* const memory_of_thread = scratch.front().bytes.data();
  if (launch.has_tallies) clear_tallies(launch, memory_of_thread);
  for (std::uint64_t last = launch.task_count; last > 0;) {
    const std::uint64_t first = last - std::min<std::uint64_t>(last, 3);
    launch.run(block.data(), memory_of_thread, first, last);
    last = first;
  }
  const ThreadTallies counted = close_tallies(launch, memory_of_thread);
  for (std::uint64_t slice = 0; slice < tally_slices(launch); ++slice)
    add_up_tallies(launch, {&counted, 1}, slice);
  return launch;
}

std::string Runner::remarks() const {
  std::string text;
  for (const Remark& remark : code_.remarks())
    text += std::to_string(remark.line) + " " + remark.kind + ": " + remark.text + "\n";
  return text;
}

}  // namespace kl::cpu
