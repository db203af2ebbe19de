#include "core/capture/layer/kernels.h"

#include "core/capture/layer/keeper.h"
#include "core/capture/layer/stand_in.h"

namespace kl::layer {
namespace {

/// What a kernel's launches on one device go to.
struct Destination {
  cl_device_id device;
  Candidate& candidate;
  StandIn* stand_in;
};

/// OpenCL lets only one thread set a kernel's arguments at a time, so those need no lock.
struct Kernel {
  Arguments arguments;
  std::atomic<const Destination*> destination = nullptr;
};

using Kernels = StatesByHandle<cl_kernel, Kernel>;

/// Some programs make a kernel anew for each launch, so all that is slow to find out is kept by program.
class Destinations {
public:
  const Destination& of(const Launch& launch, cl_device_id device) {
    const std::string name = text_info(next.clGetKernelInfo, launch.kernel, CL_KERNEL_FUNCTION_NAME);
    const std::shared_ptr<const Program> program =
        program_state(info<cl_program>(next.clGetKernelInfo, launch.kernel, CL_KERNEL_PROGRAM));
    const std::lock_guard lock(mutex_);
    Known& known = by_program_[{program.get(), name, device}];
    if (!known.program.expired()) return *known.destination;
    // PoCL renames a kernel that shares a built-in function's name.
    const journal::Subject subject{.kernel = name.starts_with("_cl_") ? name.substr(4) : name,
                                   .program = program->identity(),
                                   .device = name_of(device),
                                   .build_ns = program->build_ns};
    Candidate& candidate =
        candidates_.try_emplace({subject.program, name, device}, subject, program).first->second;
    known = {program,
             &all_.emplace_back(Destination{device, candidate, StandIn::find(subject, launch.queue)})};
    return *known.destination;
  }

private:
  struct Known {
    std::weak_ptr<const Program> program;
    const Destination* destination = nullptr;
  };

  std::mutex mutex_;
  std::map<std::tuple<const Program*, std::string, cl_device_id>, Known> by_program_;
  std::map<std::tuple<std::string, std::string, cl_device_id>, Candidate> candidates_;
  std::deque<Destination> all_;
};

cl_kernel adopt_kernel(cl_kernel handle, Arguments arguments = {}) {
  if (handle == nullptr) return nullptr;
  Kernel& kernel = Kernels::of(handle);
  kernel.arguments = std::move(arguments);
  kernel.destination = nullptr;
  return handle;
}

cl_kernel create_kernel(cl_program program, const char* name, cl_int* code) {
  return adopt_kernel(next.clCreateKernel(program, name, code));
}

cl_int create_all(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  cl_uint made = 0;
  const cl_int code = next.clCreateKernelsInProgram(program, room, kernels, &made);
  if (code != CL_SUCCESS) return code;
  if (count != nullptr) *count = made;
  for (cl_uint i = 0; kernels != nullptr && i < made; ++i) adopt_kernel(kernels[i]);
  return code;
}

cl_kernel clone(cl_kernel original, cl_int* code) {
  return adopt_kernel(next.clCloneKernel(original, code), Kernels::of(original).arguments);
}

Argument& argument_of(cl_kernel kernel, cl_uint index) {
  std::vector<Argument>& list = Kernels::of(kernel).arguments.list;
  if (index >= list.size()) list.resize(index + 1);
  return list[index];
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int code = next.clSetKernelArg(kernel, index, size, value);
  if (code != CL_SUCCESS) return code;
  Argument& argument = argument_of(kernel, index);
  argument.kind = value != nullptr ? Argument::Kind::bytes : Argument::Kind::size_only;
  argument.size = size;
  const auto* bytes = static_cast<const std::uint8_t*>(value);
  if (value != nullptr) argument.bytes.assign(bytes, bytes + size);
  return code;
}

cl_int set_shared_pointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int code = next.clSetKernelArgSVMPointer(kernel, index, pointer);
  if (code == CL_SUCCESS)
    argument_of(kernel, index) = {
        .kind = Argument::Kind::shared_pointer, .size = sizeof pointer, .pointer = pointer};
  return code;
}

cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  const cl_int code = next.clSetKernelExecInfo(kernel, name, size, value);
  const std::size_t count = size / sizeof(void*);
  const auto* pointers = static_cast<const void* const*>(value);
  if (code == CL_SUCCESS && name == CL_KERNEL_EXEC_INFO_SVM_PTRS)
    Kernels::of(kernel).arguments.shared_pointers.assign(pointers, pointers + count);
  return code;
}

cl_int enqueue(cl_command_queue handle, cl_kernel launched, cl_uint dimensions, const size_t* offset,
               const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* waits,
               cl_event* event) {
  const Launch launch{handle, launched, dimensions, offset, global, local, wait_count, waits};
  const bool is_malformed = handle == nullptr || launched == nullptr || global == nullptr || dimensions > 3 ||
                            (wait_count == 0) != (waits == nullptr);
  if (is_malformed) return launch.enqueue(event);
  Queue& queue = queue_state(handle);
  Kernel& kernel = Kernels::of(launched);
  const Destination* destination = kernel.destination;
  if (destination == nullptr || destination->device != queue.device) [[unlikely]]
    kernel.destination = destination = &per_process<Destinations>().of(launch, queue.device);
  if (destination->stand_in != nullptr &&
      destination->stand_in->launch(queue, launch, kernel.arguments, event))
    return CL_SUCCESS;

  Candidate& candidate = destination->candidate;
  const std::uint64_t work_items = launch.work_items();
  if (work_items > 0 && candidate.claim(work_items))
    return launch_and_capture(candidate, queue, launch, kernel.arguments, event);
  cl_int code = CL_SUCCESS;
  queue.clock.measure(candidate.meter.stratum(work_items), 0, event,
                      [&](cl_event* place) { return (code = launch.enqueue(place)) == CL_SUCCESS; });
  if (code == CL_SUCCESS) ++candidate.launches;
  return code;
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* waits,
                    cl_event* event) {
  constexpr size_t one = 1;
  return enqueue(queue, kernel, 1, nullptr, &one, &one, wait_count, waits, event);
}

}  // namespace

void intercept_kernels(cl_icd_dispatch& table) {
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_all;
  table.clCloneKernel = clone;
  table.clSetKernelArg = set_argument;
  table.clSetKernelArgSVMPointer = set_shared_pointer;
  table.clSetKernelExecInfo = set_execution_info;
  table.clEnqueueNDRangeKernel = enqueue;
  table.clEnqueueTask = enqueue_task;
}

}  // namespace kl::layer
