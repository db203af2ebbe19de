#include "core/capture/layer/stand_in.h"
#include <algorithm>

namespace kl::layer {
namespace {

journal::Subject as_edited(journal::Subject subject) {
  subject.edited = true;
  return subject;
}

void check_build(cl_int code, cl_program program, cl_device_id device) {
  if (code == CL_SUCCESS) return;
  const std::string log =
      program != nullptr ? text_info(next.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG) : "";
  constexpr std::size_t longest_log = 2000;
  throw Error("the edit does not build (error " + std::to_string(code) + "): " + log.substr(0, longest_log));
}

}  // namespace

StandIn* StandIn::find(const journal::Subject& original, cl_command_queue queue) {
  struct StandIns {
    std::mutex mutex;
    /// An entry's kernel holds its context, so no other is given that handle.
    std::map<std::tuple<const journal::Replacement*, cl_context, cl_device_id>, StandIn> all;
  };
  for (const journal::Replacement& replacement : instructions.replacements) {
    if (replacement.program != original.program || replacement.kernel != original.kernel) continue;
    cl_context context = info<cl_context>(next.clGetCommandQueueInfo, queue, CL_QUEUE_CONTEXT);
    cl_device_id device = queue_state(queue).device;
    auto& stand_ins = per_process<StandIns>();
    const std::lock_guard lock(stand_ins.mutex);
    return &stand_ins.all.try_emplace({&replacement, context, device}, replacement, original, context, device)
                .first->second;
  }
  return nullptr;
}

StandIn::StandIn(const journal::Replacement& replacement, journal::Subject subject, cl_context context,
                 cl_device_id device)
    : replacement_(replacement), context_(context), device_(device), meter_(as_edited(std::move(subject))) {}

void StandIn::build() {
  const std::int64_t start_ns = journal::now_ns();
  const bool links = replacement_.sources.size() > 1;
  std::vector<HeldProgram> programs;
  std::vector<cl_program> objects;
  cl_int code = CL_SUCCESS;
  for (const RecordedSource& source : replacement_.sources) {
    const char* text = source.text.c_str();
    const char* options = source.options.c_str();
    cl_program program =
        source.module.empty()
            ? next.clCreateProgramWithSource(context_, 1, &text, nullptr, &code)
            : next.clCreateProgramWithIL(context_, source.module.data(), source.module.size(), &code);
    programs.emplace_back(program);
    check(code, "making a program of the edit");
    check_build(
        links ? next.clCompileProgram(program, 1, &device_, options, 0, nullptr, nullptr, nullptr, nullptr)
              : next.clBuildProgram(program, 1, &device_, options, nullptr, nullptr),
        program, device_);
    objects.push_back(program);
  }
  if (links) {
    programs.emplace_back(next.clLinkProgram(context_, 1, &device_, "", objects.size(), objects.data(),
                                             nullptr, nullptr, &code));
    check_build(code, programs.back().get(), device_);
  }
  kernel_ = HeldKernel(next.clCreateKernel(programs.back().get(), replacement_.edited_kernel.c_str(), &code));
  check(code, "clCreateKernel");
  recorder().add_host_time(Activity::build, start_ns, journal::now_ns());
}

void StandIn::set_arguments(const Arguments& arguments) const {
  const std::vector<std::uint64_t>& captured = replacement_.captured.local_bytes;
  const std::vector<std::uint64_t>& edited = replacement_.edited.local_bytes;
  for (cl_uint i = 0; i < arguments.list.size(); ++i) {
    const Argument& argument = arguments.list[i];
    std::size_t size = argument.size;
    if (argument.kind == Argument::Kind::size_only && i < captured.size() && edited.at(i) != 0 &&
        edited[i] != captured[i]) {
      if (size != captured[i])
        throw Error(
            "the edit changes the size of local memory, and some launches have another than the captured "
            "one");
      size = edited[i];
    }
    check(argument.kind == Argument::Kind::shared_pointer
              ? next.clSetKernelArgSVMPointer(kernel_.get(), i, argument.pointer)
              : next.clSetKernelArg(kernel_.get(), i, size,
                                    argument.kind == Argument::Kind::bytes ? argument.bytes.data() : nullptr),
          "giving the edit the program's arguments");
  }
  const std::vector<const void*>& pointers = arguments.shared_pointers;
  if (!pointers.empty())
    next.clSetKernelExecInfo(kernel_.get(), CL_KERNEL_EXEC_INFO_SVM_PTRS, pointers.size() * sizeof(void*),
                             pointers.data());
}

/// The launch's own global size, scaled as the edit scales the captured one.
std::vector<size_t> StandIn::edited_global(const Launch& launch) const {
  const LaunchShape& captured = replacement_.captured;
  const LaunchShape& edited = replacement_.edited;
  std::vector<size_t> global = launch.extents(launch.global);
  bool fits = global.size() == captured.global.size() && launch.extents(launch.local) == captured.local;
  if (fits && global == captured.global) return edited.global;
  fits = fits && edited.global.size() == global.size();
  for (std::size_t d = 0; fits && d < global.size(); ++d) {
    fits = global[d] * edited.global[d] % captured.global[d] == 0;
    global[d] = global[d] * edited.global[d] / captured.global[d];
    fits = fits && (edited.local.empty() || global[d] % edited.local[d] == 0);
  }
  if (!fits)
    throw Error("the edit changes the launch's sizes, in a way that does not fit all of the program's");
  return global;
}

bool StandIn::launch(Queue& queue, Launch launch, const Arguments& arguments, cl_event* event) {
  const std::lock_guard lock(mutex_);
  try {
    if (!std::exchange(has_tried_build_, true)) build();
    if (kernel_.get() == nullptr) return false;
    set_arguments(arguments);
    launch.kernel = kernel_.get();
    const LaunchShape& edited = replacement_.edited;
    std::vector<size_t> global;
    std::array<size_t, 3> offset{};
    if (edited.global != replacement_.captured.global || edited.local != replacement_.captured.local) {
      global = edited_global(launch);
      std::ranges::copy(launch.extents(launch.offset), offset.begin());
      launch.dimensions = global.size();
      launch.offset = offset.data();
      launch.global = global.data();
      launch.local = edited.local.empty() ? nullptr : edited.local.data();
    }
    cl_int code = CL_SUCCESS;
    queue.clock.measure(meter_.stratum(launch.work_items()), 0, event,
                        [&](cl_event* place) { return (code = launch.enqueue(place)) == CL_SUCCESS; });
    check(code, "launching the edit");
    return true;
  } catch (const Error& error) {
    if (!std::exchange(has_complained_, true))
      recorder().note({.about = meter_.subject, .obstacle = error.what()});
    return false;
  }
}

}  // namespace kl::layer
