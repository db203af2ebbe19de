#include "cpu-backend/api/kernel.h"

#include <array>
#include <cstring>

#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/sampler.h"

namespace kl::cpu {
namespace {

bool same_signature(const KernelInfo& a, const KernelInfo& b) {
  return std::ranges::equal(a.args, b.args, [](const ArgInfo& x, const ArgInfo& y) {
    return x.base_type == y.base_type && x.address_space == y.address_space && x.size == y.size;
  });
}

/// Empty unless every device that the program is built for has the kernel, with one signature.
std::vector<Kernel::Target> targets_of(const Program& program, std::string_view name) {
  const std::vector<Build> builds = program.builds();
  std::vector<Kernel::Target> targets;
  for (std::size_t index = 0; index < builds.size(); ++index) {
    const Ref<Executable>& executable = builds[index].executable;
    if (!executable) continue;
    KernelFunction* function = executable->find(name);
    if (!function || (!targets.empty() && !same_signature(function->info, targets.front().function->info)))
      return {};
    targets.push_back({program.devices[index].get(), executable, function});
  }
  return targets;
}

cl_kernel create_kernel(cl_program id, const char* name) {
  Program& program = Program::from(id);
  require(name, CL_INVALID_VALUE, "the kernel's name is null");
  program.any_executable();
  require(std::ranges::any_of(program.builds(),
                              [&](const Build& b) { return b.executable && b.executable->find(name); }),
          CL_INVALID_KERNEL_NAME, "the program has no kernel of that name");
  auto targets = targets_of(program, name);
  require(!targets.empty(), CL_INVALID_KERNEL_DEFINITION, "the kernel differs from device to device");
  return makeIntrusiveRefCnt<Kernel>(program, std::move(targets))->publish();
}

void create_kernels_in_program(cl_program id, cl_uint capacity, cl_kernel* ids, cl_uint* count) {
  Program& program = Program::from(id);
  const Ref<Executable> executable = program.any_executable();
  std::vector<Ref<Kernel>> kernels;
  for (const KernelFunction& function : executable->functions) {
    auto targets = targets_of(program, function.info.name);
    if (!targets.empty()) kernels.push_back(makeIntrusiveRefCnt<Kernel>(program, std::move(targets)));
  }
  if (ids) {
    require(capacity >= kernels.size(), CL_INVALID_VALUE, "there is no room for every kernel");
    for (const auto& kernel : kernels) *ids++ = kernel->publish();
  }
  if (count) *count = kernels.size();
}

cl_kernel clone_kernel(cl_kernel id) {
  const Kernel& original = Kernel::from(id);
  const auto clone = makeIntrusiveRefCnt<Kernel>(*original.program, original.targets);
  clone->arguments = original.arguments;
  return clone->publish();
}

/// The handle that `value` points to.
template <class Id>
Id handle_at(std::size_t size, const void* value) {
  require(size == sizeof(void*), CL_INVALID_ARG_SIZE, "arg_size is not that of a handle");
  Id id = nullptr;
  if (value) std::memcpy(&id, value, sizeof(void*));
  return id;
}

std::string_view image_type_name(cl_mem_object_type type) {
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return "image1d_t";
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return "image1d_buffer_t";
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return "image1d_array_t";
    case CL_MEM_OBJECT_IMAGE2D:
      return "image2d_t";
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return "image2d_array_t";
    default:
      return "image3d_t";
  }
}

const Memory& checked_image(const ArgInfo& arg, std::size_t size, const void* value) {
  const Memory& memory = Memory::from(handle_at<cl_mem>(size, value));
  require(memory.image && image_type_name(memory.image->type) == arg.base_type, CL_INVALID_MEM_OBJECT,
          "the object is not an image of the argument's type");
  require(((memory.flags & CL_MEM_WRITE_ONLY) == 0 || arg.access != "read_only") &&
              ((memory.flags & CL_MEM_READ_ONLY) == 0 || arg.access != "write_only"),
          CL_INVALID_ARG_VALUE, "the image's flags forbid the argument's access");
  return memory;
}

void set_argument(cl_kernel id, cl_uint index, size_t size, const void* value) {
  Kernel& kernel = Kernel::from(id);
  require(index < kernel.info().args.size(), CL_INVALID_ARG_INDEX, "the kernel has fewer arguments");
  const ArgInfo& arg = kernel.info().args[index];
  const Context& context = *kernel.program->context;
  const Memory* memory = nullptr;
  std::uint64_t word = 0;
  switch (arg.kind) {
    case ArgKind::value:
      require(value, CL_INVALID_ARG_VALUE, "arg_value is null");
      require(size == arg.size, CL_INVALID_ARG_SIZE, "arg_size is not the size of the argument's type");
      break;
    case ArgKind::local:
      require(!value, CL_INVALID_ARG_VALUE, "a local argument takes a size and no value");
      word = size;
      break;
    case ArgKind::buffer:
      if (cl_mem buffer = handle_at<cl_mem>(size, value)) {
        memory = &Memory::from(buffer);
        require(!memory->image, CL_INVALID_MEM_OBJECT, "an image is given for a pointer");
        word = reinterpret_cast<std::uintptr_t>(memory->data());
      }
      break;
    case ArgKind::image:
      memory = &checked_image(arg, size, value);
      word = reinterpret_cast<std::uintptr_t>(&memory->image->descriptor);
      break;
    case ArgKind::sampler: {
      const Sampler& sampler = Sampler::from(handle_at<cl_sampler>(size, value));
      context.require_same(*sampler.context);
      word = sampler.kernel_bits();
      break;
    }
  }
  if (memory) context.require_same(*memory->context);
  require((memory                       ? memory->size
           : arg.kind == ArgKind::local ? size
                                        : 0) <= arg.max_bytes,
          CL_MAX_SIZE_RESTRICTION_EXCEEDED, "the memory is larger than the argument's MaxByteOffset");
  std::copy_n(static_cast<const std::byte*>(arg.kind == ArgKind::value ? value : &word), arg.size,
              kernel.arguments.block.data() + arg.offset);
  kernel.arguments.states[index] = {true, memory ? Memory::Weak(*memory) : Memory::Weak()};
}

}  // namespace

std::size_t Arguments::local_bytes(const KernelInfo& info) const {
  std::size_t total = 0;
  for (const ArgInfo& arg : info.args) {
    if (arg.kind != ArgKind::local) continue;
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, &block[arg.offset], sizeof bytes);
    total = saturating_mad(bytes, 1, total);
  }
  return total;
}

Kernel::Kernel(Program& program, std::vector<Target> targets)
    : program(&program),
      targets(std::move(targets)),
      arguments{std::vector<std::byte>(info().arg_block_size),
                std::vector<Arguments::State>(info().args.size())} {
  ++program.kernel_count;
}

Kernel::~Kernel() {
  --program->kernel_count;
}

const Kernel::Target* Kernel::target_for(const Device& device) const {
  const auto target = std::ranges::find(targets, &device, &Target::device);
  if (target != targets.end()) return &*target;
  return device.parent ? target_for(*device.parent) : nullptr;
}

const KernelFunction& Kernel::function_on(cl_device_id device) const {
  require(device || targets.size() == 1, CL_INVALID_DEVICE, "the kernel has several devices; name one");
  const Target* target = device ? target_for(Device::from(device)) : &targets.front();
  require(target, CL_INVALID_DEVICE, "the kernel was not built for the device");
  return *target->function;
}

void add_kernel_entries(cl_icd_dispatch& table) {
  table.clCreateKernel = entry<create_kernel>;
  table.clCreateKernelsInProgram = entry<create_kernels_in_program>;
  table.clCloneKernel = entry<clone_kernel>;
  table.clRetainKernel = entry<Kernel::retain>;
  table.clReleaseKernel = entry<Kernel::release>;
  table.clSetKernelArg = entry<set_argument>;
}

}  // namespace kl::cpu
