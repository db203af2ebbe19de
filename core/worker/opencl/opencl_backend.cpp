#include "core/worker/opencl/opencl_backend.h"

#include <dlfcn.h>
#include <link.h>

#include <array>

#include "core/worker/opencl/describe.h"
#include "core/worker/opencl/errors.h"
#include "core/worker/opencl/explain.h"
#include "core/worker/opencl/program.h"

namespace kl::worker {
namespace {

class OpenClBackend : public Backend {
public:
  explicit OpenClBackend(std::string library) : library_(std::move(library)) {}

  std::vector<Device> describe() override {
    std::vector<Device> found;
    for (const cl::Device& device : devices()) found.push_back(describe_device(device));
    for (Device& device : found) device.driver = loaded_path();
    return found;
  }

  Outline includes(const std::string& source) override {
    return explain_includes(cl::Program(target(0, 0).context, source));
  }

  std::unique_ptr<Program> build(const protocol::BuildRequest& request) override {
    return build_program(target(request.device, request.compute_units), request);
  }

private:
  /// Where the dynamic loader found the library, which may have been given by name alone.
  std::string loaded_path() const {
    void* handle = ::dlopen(library_.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    const link_map* entry = nullptr;
    return handle != nullptr && ::dlinfo(handle, RTLD_DI_LINKMAP, &entry) == 0 ? entry->l_name : library_;
  }

  /// The loader drops a bad driver in silence, so the reason is found by loading it again.
  std::string why_no_platform(cl_int code) const {
    void* handle = ::dlopen(library_.c_str(), RTLD_LAZY);
    if (handle == nullptr) return std::string("cannot load the library: ") + ::dlerror();
    if (::dlsym(handle, "clGetExtensionFunctionAddress") == nullptr) {
      return library_ + " is not an OpenCL driver: it has no clGetExtensionFunctionAddress";
    }
    return "the driver offers no platform (" + error_name(code) +
           "); its hardware or kernel module may be missing";
  }

  const std::vector<cl::Device>& devices() {
    if (!devices_.empty()) return devices_;
    cl_uint count = 0;
    if (const cl_int code = clGetPlatformIDs(0, nullptr, &count); code != CL_SUCCESS || count == 0) {
      throw protocol::Failed({.message = why_no_platform(code), .cl_error = error_name(code)});
    }
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
      std::vector<cl::Device> some;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &some);
      devices_.insert(devices_.end(), some.begin(), some.end());
    }
    if (devices_.empty())
      throw protocol::Failed(
          {.message = "the driver loads but has no device", .cl_error = "CL_DEVICE_NOT_FOUND"});
    return devices_;
  }

  const Target& target(int index, int units) {
    const std::string domain = std::to_string(index) + "/" + std::to_string(units);
    if (const auto known = targets_.find(domain); known != targets_.end()) return known->second;
    if (index >= std::ssize(devices()))
      throw protocol::Failed({.message = "the driver no longer offers this device"});
    Target made{.description = describe_device(devices_[index]), .device = devices_[index], .domain = domain};
    if (units > 0 && made.explains()) {
      made.options = " -kl-threads=" + std::to_string(units);
    } else if (units > 0 && units < made.description.compute_units) {
      const std::array<cl_device_partition_property, 4> counts{CL_DEVICE_PARTITION_BY_COUNTS, units,
                                                               CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
      std::vector<cl::Device> parts;
      made.device.createSubDevices(counts.data(), &parts);
      made.device = parts.at(0);
    }
    made.context = cl::Context(made.device);
    made.queue = cl::CommandQueue(made.context, made.device, CL_QUEUE_PROFILING_ENABLE);
    return targets_[domain] = std::move(made);
  }

  std::string library_;
  std::vector<cl::Device> devices_;
  std::map<std::string, Target> targets_;
};

}  // namespace

std::unique_ptr<Backend> make_opencl_backend(std::string library) {
  return std::make_unique<OpenClBackend>(std::move(library));
}

}  // namespace kl::worker
