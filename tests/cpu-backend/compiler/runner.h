#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "cpu-backend/compiler/jit/kernel_code.h"

namespace kl::cpu {

/// Words that end where an inaccessible page begins, so that any access past them ends the test.
class GuardedWords {
public:
  explicit GuardedWords(const std::vector<std::uint32_t>& words);
  GuardedWords(const GuardedWords&) = delete;
  ~GuardedWords();

  /// Makes the buffer that kernels get just `count` of the words, from `first`.
  void expose(std::size_t first, std::size_t count) {
    range_ = {reinterpret_cast<std::byte*>(words_ + first), count * sizeof *words_};
  }

  MemoryRange range() const { return range_; }
  std::vector<std::uint32_t> words() const { return {words_, words_ + count_}; }

private:
  std::size_t count_;
  std::size_t mapped_bytes_;
  std::byte* mapping_;
  std::uint32_t* words_;
  MemoryRange range_;
};

/// A buffer, or the bits of a scalar or of a local argument's size.
using TestArgument = std::variant<GuardedWords*, std::uint64_t>;

/// The first kernel of a program, compiled and run without the driver's API or the disk cache. Its IR is
/// verified after every pass.
class Runner {
public:
  explicit Runner(const std::string& source, const std::string& options = "");

  /// Runs the tasks backwards, since no order is promised.
  PreparedLaunch run(const NdRange& range, const std::vector<TestArgument>& arguments);

  KernelCode& code() { return code_; }
  /// One line for each remark so far: its line, kind and text.
  std::string remarks() const;

private:
  std::shared_ptr<const ProgramIr> program_;
  KernelCode code_;
};

}  // namespace kl::cpu
