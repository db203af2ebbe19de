#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "cpu-backend/compiler/frontend/build_options.h"
#include "cpu-backend/compiler/frontend/program_binary.h"
#include "cpu-backend/compiler/program_ir.h"
#include "cpu-backend/compiler/spirv/module.h"

namespace kl::cpu {

/// A program that does not compile or link. The message is its build log.
class BuildError : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A file that `#include` finds without a file system.
struct Header {
  std::string name;
  std::string text;
};

struct CompiledObject {
  ProgramBinary object;
  std::string log;      ///< the warnings
  bool cached = false;  ///< whether it came from the disk cache
};

/// Compiles OpenCL C, or finds the result in the disk cache. Throws `BuildError`.
CompiledObject compile(std::string_view source, std::span<const Header> headers, const BuildOptions& options);

/// Translates SPIR-V. Of the options, only those that are no part of a language act. Throws
/// `spirv::ModuleError`.
ProgramBinary compile(const spirv::Module& module, const spirv::Constants& constants,
                      const BuildOptions& options);

/// Joins objects and libraries into a library or an executable, as `options` ask. Throws `BuildError`.
ProgramBinary link(std::span<const ProgramBinary> inputs, const BuildOptions& options);

/// Describes the kernels of a whole program for the back end, and drops the functions that none reaches.
/// Throws `BuildError` if one of them needs what nobody defines, recursion or inline assembly.
ProgramIr load(const ProgramBinary& binary, const CodeOptions& options);

/// From source to kernels in one step. Throws `OptionError` or `BuildError`.
ProgramIr build(std::string_view source, std::string_view options);

}  // namespace kl::cpu
