#pragma once

#include <functional>
#include <map>

#include "core/worker/opencl/storage.h"

namespace kl::worker {

using Kernels = std::map<std::string, cl::Kernel>;

class KernelLauncher : public Launcher {
public:
  /// `launched` is called after the first launch, when the driver has generated all its code.
  KernelLauncher(const Target& target, Kernels& kernels, const Job& job, const DeviceStorage& storage,
                 std::function<void(const Timing&)> launched);

  Timing launch() override;
  LaunchCosts costs() override;
  Watched watch(const WatchRequest& request, const std::function<void()>& restore) override;

private:
  void set_arguments(const LaunchSpec& spec);
  cl::Event enqueue(const LaunchSpec& spec);
  void enqueue_kernel(const cl::CommandQueue& queue, const LaunchSpec& spec, cl::Event* event);

  const Target& target_;
  Kernels& kernels_;
  const Job& job_;
  const DeviceStorage& storage_;
  std::function<void(const Timing&)> launched_;
  std::map<std::tuple<bool, std::uint32_t, std::uint32_t>, cl::Sampler> samplers_;
  /// The launch whose arguments each kernel holds.
  std::map<std::string, const LaunchSpec*> current_;
};

}  // namespace kl::worker
