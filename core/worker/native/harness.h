#pragma once

#include <optional>

#include "core/support/process.h"
#include "core/worker/backend/backend.h"

namespace kl::worker {

/// A job's buffers in memory that a baseline's process maps too.
class SharedMemory : public Storage {
public:
  SharedMemory(const std::vector<BufferSpec>& buffers, std::uint64_t guard_bytes);
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;
  ~SharedMemory() override;

  std::uint64_t guard_bytes(std::size_t /*buffer*/) const override { return guard_; }
  void write(std::size_t buffer, std::int64_t offset, std::string_view bytes) override;
  void read(std::size_t buffer, std::int64_t offset, std::span<char> bytes) override;

  int descriptor() const { return file_.get(); }
  std::uint64_t size() const { return size_; }
  std::uint64_t offset_of(std::size_t buffer) const { return offsets_.at(buffer); }

private:
  Descriptor file_;
  std::uint64_t guard_;
  std::uint64_t size_ = 0;
  std::vector<std::uint64_t> offsets_;
  char* base_ = nullptr;
};

/// The main program round a baseline's function, valid as both C and C++ (which oneTBB needs). It depends on
/// the arguments' types, not on their values.
std::string harness_source(const LaunchSpec& call, bool uses_tbb);

/// A running executable made from harness_source.
class Harness : public Launcher {
public:
  Harness(const std::string& executable, const Job& job, const SharedMemory& memory);

  Timing launch() override;
  void rest() override;

private:
  std::optional<Process> process_;
  Descriptor channel_;
  bool resting_ = false;
};

}  // namespace kl::worker
