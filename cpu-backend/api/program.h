#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <optional>
#include "cpu-backend/api/context.h"
#include "cpu-backend/api/executable.h"
#include "cpu-backend/compiler/frontend/program_binary.h"
#include "cpu-backend/compiler/spirv/module.h"

namespace kl::cpu {

/// The state of a program on one device.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options;
  std::string log;
  bool cached = false;
  std::shared_ptr<const ProgramBinary> binary;
  Ref<Executable> executable = nullptr;
};

class Program final : public RefCounted, public Object<Program, cl_program, CL_INVALID_PROGRAM> {
public:
  enum class Origin { source, spirv, binary, link };

  Program(Context& context, Devices devices, Origin origin, std::string source = "");

  /// The index in `devices` of a device, or of the nearest one that it is a part of.
  std::size_t index_of(cl_device_id id) const;

  Build build(std::size_t index) const;
  std::vector<Build> builds() const;
  void set_build(std::size_t index, Build build);

  /// Marks builds as in progress. Fails if one already is, or if the program has kernels.
  void begin_builds(std::span<const std::size_t> indices);

  /// The executable of the first device that has one. Fails if none has.
  Ref<Executable> any_executable() const;

  /// For the builds that begin later.
  void set_constant(std::uint32_t spec_id, std::uint64_t bits);
  spirv::Constants constants() const;

  const Ref<Context> context;
  const Devices devices;
  const Origin origin;
  const std::string source;
  std::optional<spirv::Module> module;  ///< set before the program is published
  std::atomic<unsigned> kernel_count{0};

private:
  mutable std::mutex mutex_;
  std::vector<Build> builds_;
  spirv::Constants constants_;
};

}  // namespace kl::cpu
