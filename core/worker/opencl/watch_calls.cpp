#include "core/worker/opencl/watch_calls.h"

#include "core/protocol/messages.h"
#include "cpu-backend/api/cl_kernel_lab.h"

namespace kl::worker {
namespace {

template <class Function, class... Arguments>
Json call(const Target& target, const char* name, Arguments... arguments) {
  cl_platform_id platform = nullptr;
  clGetDeviceInfo(target.device(), CL_DEVICE_PLATFORM, sizeof(cl_platform_id), static_cast<void*>(&platform),
                  nullptr);
  const auto function = reinterpret_cast<Function>(clGetExtensionFunctionAddressForPlatform(platform, name));
  if (function == nullptr) throw protocol::Failed({.message = "this driver cannot watch a kernel"});
  std::string text;
  const cl_int code = function(
      arguments..., [](const char* json, void* kept) { *static_cast<std::string*>(kept) = json; }, &text);
  if (code != CL_SUCCESS) throw cl::Error(code, name);
  return parse_json(text);
}

const std::size_t* or_null(const std::vector<std::uint64_t>& extents) {
  return extents.empty() ? nullptr : extents.data();
}

}  // namespace

Json watch_launch(const Target& target, const cl::Kernel& kernel, const LaunchSpec& spec,
                  const Json& request) {
  Json answer = call<CL_WATCH_KERNEL_TYPE_KL>(
      target, "clWatchKernelKL", target.queue(), kernel(), static_cast<cl_uint>(spec.global.size()),
      or_null(spec.offset), spec.global.data(), or_null(spec.local), dump_json(request).c_str());
  if (answer.contains("error"))
    throw protocol::Failed({.message = spec.kernel + " cannot be watched: " + answer.value("error", "")});
  return answer;
}

Json gpu_code(const Target& target, const cl::Kernel& kernel, const Json& request) {
  return call<CL_EXAMINE_KERNEL_TYPE_KL>(target, "clGetKernelGpuCodeKL", kernel(),
                                         dump_json(request).c_str());
}

Json line_table(const Target& target, const cl::Kernel& kernel) {
  return call<CL_EXAMINE_KERNEL_TYPE_KL>(target, "clGetKernelLinesKL", kernel(), "{}");
}

}  // namespace kl::worker
