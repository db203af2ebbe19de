#include "core/worker/native/harness.h"

#include <sys/mman.h>
#include <sys/socket.h>

#include <csignal>
#include <cstring>
#include <map>

#include "core/support/text.h"

namespace kl::worker {
namespace {

/// argv holds the memory's size, then each argument: a buffer's offset or a scalar's bits. Descriptor 3
/// carries a byte for each call and its time back; descriptor 4 is the memory.
constexpr std::string_view harness_body = R"(
int main(int argc, char** argv) {
  union { unsigned long long bits; char c; short s; int i; long l; float f; double d; } v[argc];
  for (int i = 1; i < argc; ++i) v[i - 1].bits = strtoull(argv[i], 0, 10);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  char* memory = (char*)mmap(0, v[0].bits, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, 4, 0);
  if (memory == MAP_FAILED) return perror("mmap"), 1;
  KL_LIMIT_THREADS;
  for (char go; read(3, &go, 1) == 1;) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    KL_CALL;
    clock_gettime(CLOCK_MONOTONIC, &end);
    long long ns = (end.tv_sec - start.tv_sec) * 1000000000LL + end.tv_nsec - start.tv_nsec;
    fflush(0);
    if (write(3, &ns, sizeof ns) < 0) break;
  }
  return 0;
}
)";

}  // namespace

SharedMemory::SharedMemory(const std::vector<BufferSpec>& buffers, std::uint64_t guard_bytes)
    : file_(::memfd_create("buffers", MFD_CLOEXEC)), guard_(guard_bytes) {
  constexpr std::uint64_t alignment = 128;
  for (const BufferSpec& buffer : buffers) {
    offsets_.push_back(size_ + guard_);
    // The extra line keeps equal indices of power-of-two buffers out of one cache set.
    size_ += (buffer.bytes + alignment - 1) / alignment * alignment + 2 * guard_ + alignment;
  }
  size_ += alignment;
  void* mapped = ::ftruncate(file_.get(), static_cast<off_t>(size_)) == 0
                     ? ::mmap(nullptr, size_, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)
                     : MAP_FAILED;
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  base_ = static_cast<char*>(mapped);
}

SharedMemory::~SharedMemory() {
  ::munmap(base_, size_);
}

void SharedMemory::write(std::size_t buffer, std::int64_t offset, std::string_view bytes) {
  std::memcpy(base_ + offsets_[buffer] + offset, bytes.data(), bytes.size());
}

void SharedMemory::read(std::size_t buffer, std::int64_t offset, std::span<char> bytes) {
  std::memcpy(bytes.data(), base_ + offsets_[buffer] + offset, bytes.size());
}

std::string harness_source(const LaunchSpec& call, bool uses_tbb) {
  std::vector<std::string> types;
  std::vector<std::string> values;
  for (const ArgumentSpec& argument : call.args) {
    const std::string slot = "v[" + std::to_string(values.size() + 1) + "].";
    if (argument.kind == ArgumentSpec::Kind::buffer) {
      types.emplace_back("void*");
      values.push_back("memory + " + slot + "bits");
    } else {
      const bool is_unsigned = argument.type.starts_with('u');
      const std::string type = argument.type.substr(is_unsigned ? 1 : 0);
      types.push_back((is_unsigned ? "unsigned " : "") + type);
      values.push_back(slot + type.at(0));
    }
  }
  std::string source;
  for (const char* header :
       {"signal.h", "stdio.h", "stdlib.h", "sys/mman.h", "sys/prctl.h", "time.h", "unistd.h"}) {
    source += "#include <" + std::string(header) + ">\n";
  }
  source += uses_tbb ? "#include <tbb/global_control.h>\n#define KL_LIMIT_THREADS tbb::global_control limit("
                       "tbb::global_control::max_allowed_parallelism, atoi(getenv(\"KL_THREADS\")))\n"
                     : "#define KL_LIMIT_THREADS\n";
  // The assembler name keeps the function's own from clashing with anything that these headers declare.
  source += "void kl_baseline(" + join(types, ", ") + ") __asm__(\"" + call.kernel + "\");\n";
  return source + "#define KL_CALL kl_baseline(" + join(values, ", ") + ")\n" + std::string(harness_body);
}

Harness::Harness(const std::string& executable, const Job& job, const SharedMemory& memory) {
  StreamPair channel;
  ProcessOptions options{.arguments = {executable, std::to_string(memory.size())},
                         .environment = {job.environment.begin(), job.environment.end()},
                         .descriptors = {{3, channel.theirs.get()}, {4, memory.descriptor()}}};
  for (const ArgumentSpec& argument : job.launches.at(0).args) {
    std::uint64_t bits = 0;
    if (argument.kind == ArgumentSpec::Kind::buffer) {
      bits = memory.offset_of(argument.number);
    } else {
      std::memcpy(&bits, argument.bytes.data(), std::min(sizeof bits, argument.bytes.size()));
    }
    options.arguments.push_back(std::to_string(bits));
  }
  process_.emplace(options);
  channel_ = std::move(channel.ours);
}

Timing Harness::launch() {
  if (std::exchange(resting_, false)) process_->signal(SIGCONT);
  long long ns = 0;
  if (::send(channel_.get(), "!", 1, MSG_NOSIGNAL) != 1 ||
      ::recv(channel_.get(), &ns, sizeof ns, MSG_WAITALL) != sizeof ns) {
    process_->ends_within(1);
    throw protocol::Failed(
        {.status = Status::crashed, .message = "the baseline " + describe_exit(process_->finish())});
  }
  return {static_cast<double>(ns), static_cast<double>(ns)};
}

void Harness::rest() {
  // OpenMP's idle threads spin, for as long as 200 ms under Clang, and would steal from the next cell's turn.
  process_->signal(SIGSTOP);
  resting_ = true;
}

}  // namespace kl::worker
