#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <spirv/unified1/spirv.hpp>
#include <stdexcept>
#include <string>
#include <vector>

namespace kl::cpu::spirv {

using Id = std::uint32_t;

/// A module that is no valid SPIR-V, or that the device cannot run. The message is fit for a build log.
class ModuleError : public std::runtime_error {
public:
  explicit ModuleError(const std::string& cause) : std::runtime_error("error: SPIR-V: " + cause + "\n") {}
};

struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0;                          ///< of its result, if it has one
  Id result = 0;                        ///< or 0
  std::vector<std::uint32_t> operands;  ///< the words after those

  /// Throws `ModuleError` beyond the last.
  std::uint32_t operator[](std::size_t index) const;
  std::span<const std::uint32_t> from(std::size_t index) const;
  /// The string that starts at an operand.
  std::string text(std::size_t index) const;
};

/// The bits of specialisation constants, by their `SpecId`.
using Constants = std::map<std::uint32_t, std::uint64_t>;

/// A module whose instructions follow the grammar. It is not held to Khronos's validator, which refuses much
/// of what Clang and Khronos's own translator write: blocks before their dominators, pointers to arrays for
/// pointers to elements.
class Module {
public:
  /// Throws `ModuleError`.
  explicit Module(std::string bytes);

  const std::string& bytes() const { return bytes_; }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  /// Throws `ModuleError` for an id that nothing defines.
  const Instruction& operator[](Id id) const;
  const Instruction& type_of(Id value) const { return (*this)[(*this)[value].type]; }
  /// From `OpName`, or empty.
  std::string name_of(Id id) const;
  /// Each such decoration of `id`. Its own operands start at index 2.
  std::vector<const Instruction*> decorations(Id id, spv::Decoration kind) const;
  const Instruction* decoration(Id id, spv::Decoration kind) const;
  /// In bytes, as the API passes its value; 0 if the module has no such constant.
  std::size_t constant_size(std::uint32_t spec_id) const;

private:
  std::string bytes_;
  std::vector<Instruction> instructions_;
  std::map<Id, std::size_t> definitions_;
  std::map<Id, std::size_t> names_;
  std::map<Id, std::vector<std::size_t>> decorations_;
};

/// What the device supports.
std::span<const spv::Capability> capabilities();
std::span<const char* const> extensions();

}  // namespace kl::cpu::spirv
