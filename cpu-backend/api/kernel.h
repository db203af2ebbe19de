#pragma once

#include <cstddef>
#include <vector>

#include "cpu-backend/api/memory.h"
#include "cpu-backend/api/program.h"

namespace kl::cpu {

/// The values of a kernel's arguments.
struct Arguments {
  struct State {
    bool set = false;
    Memory::Weak memory;  ///< the specification forbids a kernel to keep its arguments alive
    MemoryRange svm;      ///< what a pointer to shared virtual memory can reach
  };

  /// The local memory that the arguments ask for, saturated.
  std::size_t local_bytes(const KernelInfo& info) const;

  std::vector<std::byte> block;  ///< laid out as `KernelInfo` says
  std::vector<State> states;
};

class Kernel final : public RefCounted, public Object<Kernel, cl_kernel, CL_INVALID_KERNEL> {
public:
  /// The kernel as it was built for one device.
  struct Target {
    const Device* device;
    Ref<Executable> executable;
    KernelFunction* function;
  };

  Kernel(Program& program, std::vector<Target> targets);

  /// The target for a device, or for the nearest one that it is a part of. Null if there is none.
  const Target* target_for(const Device& device) const;

  /// For a query, in which a null device stands for the only one. Fails if the kernel was not built for it.
  const KernelFunction& function_on(cl_device_id device) const;

  /// The name and signature, in which all targets agree.
  const KernelInfo& info() const { return targets.front().function->info; }

  const Ref<Program> program;
  const std::vector<Target> targets;
  Arguments arguments;

private:
  ~Kernel() override;
};

}  // namespace kl::cpu
