#include "cpu-backend/api/launch.h"

#include <llvm/Support/MathExtras.h>

#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/kernel.h"
#include "cpu-backend/api/limits.h"
#include "cpu-backend/api/submission.h"
#include "cpu-backend/builtins/printf_output.h"
#include "cpu-backend/runtime/recycled.h"

namespace kl::cpu {
namespace {

/// Room for the arguments of nearly every kernel, so that a launch allocates nothing.
constexpr std::size_t usual_arg_count = 32;
constexpr std::size_t usual_arg_bytes = 256;
constexpr std::size_t usual_memory_count = 16;

class KernelCommand final : public Event, public Recycled<KernelCommand> {
public:
  /// Takes the arguments as they are now, and compiles the kernel for them if need be.
  KernelCommand(Queue& queue, cl_command_type type, const Kernel& kernel, const Kernel::Target& target,
                const NdRange& range)
      : Event(queue, type),
        team_(queue.device->team),
        executable_(target.executable),
        profile_(target.function->profile),
        args_(kernel.arguments.block.begin(), kernel.arguments.block.end()) {
    boost::container::small_vector<MemoryRange, usual_arg_count> ranges;
    for (const Arguments::State& state : kernel.arguments.states) {
      Memory* memory = state.memory.get();
      ranges.push_back(memory ? MemoryRange{memory->data(), memory->size} : state.svm);
      if (memory) memory_.emplace_back(memory);
    }
    try {
      launch_ = target.function->prepare(
          {range, {args_.data(), args_.size()}, {ranges.data(), ranges.size()}}, team_.size());
    } catch (const std::runtime_error& error) {
      queue.context->report(error.what());
      throw;
    }
  }

private:
  void execute() override {
    run_kernel(team_, launch_, args_.data(), profile_, context().serial);
    flush_printf();
  }

  bool may_be_brief() const override { return true; }

  void drop_resources() override {
    memory_.clear();
    launch_.code = nullptr;
    executable_ = nullptr;
  }

  ThreadTeam& team_;
  Ref<Executable> executable_;  ///< owns `profile_`
  RunProfile& profile_;
  PreparedLaunch launch_;
  boost::container::small_vector<std::byte, usual_arg_bytes> args_;
  boost::container::small_vector<Ref<Memory>, usual_memory_count> memory_;
};

void check_arguments(const Arguments& arguments, const KernelInfo& info) {
  for (const Arguments::State& state : arguments.states) {
    require(state.set, CL_INVALID_KERNEL_ARGS, "an argument has not been set");
    require(!state.memory.expired(), CL_INVALID_KERNEL_ARGS, "an argument's memory object has been released");
  }
  require(saturating_mad(arguments.local_bytes(info), 1, info.local_bytes) <= limits::local_bytes,
          CL_OUT_OF_RESOURCES, "the kernel needs more than CL_DEVICE_LOCAL_MEM_SIZE");
}

/// The first local extent is 0 if the compiler is to choose.
NdRange checked_range(const KernelFunction& function, cl_uint dimensions, const size_t* offset,
                      const size_t* global, const size_t* local) {
  require(dimensions >= 1 && dimensions <= limits::dimensions, CL_INVALID_WORK_DIMENSION,
          "work_dim is not 1, 2 or 3");
  const KernelInfo& info = function.info;
  const std::size_t lanes = sub_group_size(info, function.options);
  NdRange range{.dimensions = dimensions};
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    range.global[axis] = global ? global[axis] : 0;
    if (offset) range.offset[axis] = offset[axis];
    if (local) range.local[axis] = local[axis];
    require(range.offset[axis] <= SIZE_MAX - range.global[axis], CL_INVALID_GLOBAL_OFFSET,
            "a global id would overflow");
    require(range.local[axis] <= limits::work_group_size, CL_INVALID_WORK_ITEM_SIZE,
            "a local size exceeds CL_DEVICE_MAX_WORK_ITEM_SIZES");
  }
  require(volume(range.global) < SIZE_MAX, CL_INVALID_GLOBAL_WORK_SIZE,
          "the work-items cannot be counted in a size_t");
  if (const auto& required = info.required_local_size) {
    require(!local || range.local == *required, CL_INVALID_WORK_GROUP_SIZE,
            "the local size is not reqd_work_group_size");
    require(
        std::all_of(required->begin() + dimensions, required->end(), [](size_t size) { return size == 1; }),
        CL_INVALID_WORK_GROUP_SIZE, "reqd_work_group_size has more dimensions than work_dim");
    range.local = *required;
  } else if (!local && info.required_sub_groups != 0) {
    range.local[0] = info.required_sub_groups * lanes;
  } else if (!local) {
    range.local[0] = 0;
    return range;
  }
  require(volume(range.local) <= limits::work_group_size, CL_INVALID_WORK_GROUP_SIZE,
          "the work-group exceeds CL_DEVICE_MAX_WORK_GROUP_SIZE");
  require(info.required_sub_groups == 0 ||
              llvm::divideCeil(volume(range.local), lanes) == info.required_sub_groups,
          CL_INVALID_WORK_GROUP_SIZE,
          "the local size does not give the number of sub-groups that the kernel requires");
  for (std::size_t axis = 0; axis < limits::dimensions && volume(range.global) > 0; ++axis) {
    require(range.local[axis] > 0, CL_INVALID_WORK_GROUP_SIZE, "a local size is 0");
    require(!info.needs_whole_groups || range.global[axis] % range.local[axis] == 0,
            CL_INVALID_WORK_GROUP_SIZE,
            "the local size does not divide the global size, as it must before OpenCL C 2.0");
  }
  return range;
}

const Kernel::Target* target_on(const Queue& queue, const Kernel& kernel) {
  queue.context->require_same(*kernel.program->context);
  const Kernel::Target* target = kernel.target_for(*queue.device);
  require(target, CL_INVALID_PROGRAM_EXECUTABLE, "the kernel was not built for the queue's device");
  return target;
}

void suggest_local_size(cl_command_queue queue_id, cl_kernel kernel_id, cl_uint dimensions,
                        const size_t* offset, const size_t* global, size_t* local) {
  const Queue& queue = Queue::from(queue_id);
  const Kernel& kernel = Kernel::from(kernel_id);
  const KernelFunction& function = *target_on(queue, kernel)->function;
  const NdRange range = checked_range(function, dimensions, offset, global, nullptr);
  require(volume(range.global) > 0, CL_INVALID_GLOBAL_WORK_SIZE, "the global size is null or 0");
  require(local, CL_INVALID_VALUE, "suggested_local_work_size is null");
  check_arguments(kernel.arguments, function.info);
  const Extent chosen =
      range.local[0] != 0 ? range.local : function.local_size_for(range, queue.device->team.size());
  std::copy_n(chosen.begin(), dimensions, local);
}

template <cl_command_type type>
void enqueue_range(cl_command_queue queue_id, cl_kernel kernel_id, cl_uint dimensions, const size_t* offset,
                   const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  const Submission submission(queue_id, wait_count, wait_list, event);
  Queue& queue = submission.queue();
  const Kernel& kernel = Kernel::from(kernel_id);
  const Kernel::Target* target = target_on(queue, kernel);
  const NdRange range = checked_range(*target->function, dimensions, offset, global, local);
  check_arguments(kernel.arguments, target->function->info);
  if (volume(range.global) == 0) return submission.submit(type);
  submission.submit(new KernelCommand(queue, type, kernel, *target, range));
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
  const size_t one = 1;
  enqueue_range<CL_COMMAND_TASK>(queue, kernel, 1, nullptr, &one, &one, wait_count, wait_list, event);
}

}  // namespace

CheckedLaunch checked_launch(const Queue& queue, const Kernel& kernel, cl_uint dimensions,
                             const size_t* offset, const size_t* global, const size_t* local) {
  KernelFunction* function = target_on(queue, kernel)->function;
  const NdRange range = checked_range(*function, dimensions, offset, global, local);
  check_arguments(kernel.arguments, function->info);
  return {function, range};
}

void* suggested_local_size_entry() {
  return reinterpret_cast<void*>(entry<suggest_local_size>);
}

void add_launch_entries(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = entry<enqueue_range<CL_COMMAND_NDRANGE_KERNEL>>;
  table.clEnqueueTask = entry<enqueue_task>;
}

}  // namespace kl::cpu
