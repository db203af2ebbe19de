#include "cpu-backend/api/program.h"

#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/cl_kernel_lab.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/compiler/analysis/module_outline.h"
#include "cpu-backend/compiler/frontend/outline.h"

namespace kl::cpu {
namespace {

cl_program create_with_source(cl_context id, cl_uint count, const char** strings, const size_t* lengths) {
  Context& context = Context::from(id);
  std::string source;
  for (const char* text : required_list(count, strings)) {
    require(text, CL_INVALID_VALUE, "one of the strings is null");
    const size_t length = lengths ? *lengths++ : 0;
    source.append(text, length != 0 ? length : std::strlen(text));
  }
  // Lengths often count the terminator.
  std::erase(source, '\0');
  return makeIntrusiveRefCnt<Program>(context, context.devices, Program::Origin::source, std::move(source))
      ->publish();
}

cl_program create_with_binary(cl_context id, cl_uint count, const cl_device_id* device_ids,
                              const size_t* lengths, const unsigned char** binaries, cl_int* statuses) {
  Context& context = Context::from(id);
  Devices devices;
  for (cl_device_id device : required_list(count, device_ids)) devices.emplace_back(&context.member(device));
  require(lengths && binaries, CL_INVALID_VALUE, "the lengths or the binaries are null");
  const auto program = makeIntrusiveRefCnt<Program>(context, std::move(devices), Program::Origin::binary);
  cl_int worst = CL_SUCCESS;
  for (cl_uint i = 0; i < count; ++i) {
    cl_int status = CL_SUCCESS;
    if (lengths[i] == 0 || !binaries[i]) {
      status = CL_INVALID_VALUE;
    } else if (auto binary = deserialise({reinterpret_cast<const char*>(binaries[i]), lengths[i]})) {
      program->set_build(i, {.binary = std::make_shared<ProgramBinary>(std::move(*binary))});
    } else {
      status = CL_INVALID_BINARY;
    }
    if (statuses) statuses[i] = status;
    if (worst == CL_SUCCESS || status == CL_INVALID_VALUE) worst = status;
  }
  require(worst == CL_SUCCESS, worst, "a binary is empty, damaged, or from another driver");
  return program->publish();
}

cl_program create_with_il(cl_context id, const void* il, size_t length) {
  Context& context = Context::from(id);
  require(il && length > 0, CL_INVALID_VALUE, "the module is null or empty");
  const auto program = makeIntrusiveRefCnt<Program>(context, context.devices, Program::Origin::spirv);
  try {
    program->module.emplace(std::string(static_cast<const char*>(il), length));
  } catch (const spirv::ModuleError& error) {
    context.report(error.what());
    fail(CL_INVALID_VALUE, "the module is no valid SPIR-V; the context's callback is told why");
  }
  return program->publish();
}

void set_specialisation_constant(cl_program id, cl_uint spec_id, size_t size, const void* value) {
  Program& program = Program::from(id);
  require(program.module.has_value(), CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
  const size_t wanted = program.module->constant_size(spec_id);
  require(wanted > 0, CL_INVALID_SPEC_ID, "the module has no such constant");
  require(value && size == wanted, CL_INVALID_VALUE,
          "spec_value is null, or spec_size not that of the constant");
  std::uint64_t bits = 0;
  std::memcpy(&bits, value, std::min(size, sizeof bits));
  program.set_constant(spec_id, bits);
}

cl_program create_with_built_in_kernels(cl_context id, cl_uint count, const cl_device_id* devices,
                                        const char*) {
  const Context& context = Context::from(id);
  for (cl_device_id device : required_list(count, devices)) context.member(device);
  fail(CL_INVALID_VALUE, "the device has no built-in kernels");
}

std::string binary_bytes(const Build& build) {
  return build.binary ? serialise(*build.binary) : "";
}

void answer_binaries(const Program& program, const Answer& answer) {
  const std::vector<Build> builds = program.builds();
  if (!answer.reserve(builds.size() * sizeof(char*))) return;
  char* const* destination = static_cast<char* const*>(answer.destination);
  for (const Build& build : builds) {
    if (char* bytes = *destination++) std::ranges::copy(binary_bytes(build), bytes);
  }
}

std::string kernel_names(const Executable& executable) {
  std::string names;
  for (const KernelFunction& function : executable.functions)
    names += (names.empty() ? "" : ";") + function.info.name;
  return names;
}

void get_program_info(cl_program id, cl_program_info name, size_t capacity, void* value, size_t* size) {
  const Program& program = Program::from(id);
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
      return answer.value<cl_uint>(program.reference_count());
    case CL_PROGRAM_CONTEXT:
      return answer.value<cl_context>(program.context->id());
    case CL_PROGRAM_NUM_DEVICES:
      return answer.value<cl_uint>(program.devices.size());
    case CL_PROGRAM_DEVICES:
      return answer.list(ids_of(program.devices));
    case CL_PROGRAM_SOURCE:
      return answer.text(program.source);
    case CL_PROGRAM_INCLUDES_KL:
      return answer.text(list_includes(program.source));
    case CL_PROGRAM_IL:
      return program.module ? answer.list(program.module->bytes()) : answer.nothing();
    case CL_PROGRAM_BINARY_SIZES: {
      std::vector<size_t> sizes;
      for (const Build& build : program.builds()) sizes.push_back(binary_bytes(build).size());
      return answer.list(sizes);
    }
    case CL_PROGRAM_BINARIES:
      return answer_binaries(program, answer);
    case CL_PROGRAM_NUM_KERNELS:
      return answer.value<size_t>(program.any_executable()->functions.size());
    case CL_PROGRAM_KERNEL_NAMES:
      return answer.text(kernel_names(*program.any_executable()));
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
      return answer.value<cl_bool>(program.any_executable()->has_constructors);
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT:
      program.any_executable();
      return answer.value<cl_bool>(CL_FALSE);
    default:
      unknown_query();
  }
}

cl_program_binary_type binary_type(const Build& build) {
  if (!build.binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.binary->kind) {
    case ProgramBinary::Kind::object:
      return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case ProgramBinary::Kind::executable:
      return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    default:
      return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  }
}

std::string whole_log(const Build& build) {
  std::string log = build.log;
  if (build.executable) {
    for (KernelFunction& function : build.executable->functions) log += function.log();
  }
  return log;
}

std::string outline_of(const Program& program, const Build& build) {
  if (program.module && build.binary) return outline(*build.binary);
  try {
    return outline(program.source, parse_options(build.options, Stage::compile));
  } catch (const OptionError&) {
    fail(CL_INVALID_BUILD_OPTIONS, "the latest build's options are not valid for compiling");
  }
}

void get_build_info(cl_program id, cl_device_id device, cl_program_build_info name, size_t capacity,
                    void* value, size_t* size) {
  const Program& program = Program::from(id);
  const Build build = program.build(program.index_of(device));
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
      return answer.value<cl_build_status>(build.status);
    case CL_PROGRAM_BUILD_OPTIONS:
      return answer.text(build.options);
    case CL_PROGRAM_BUILD_LOG:
      return answer.text(whole_log(build));
    case CL_PROGRAM_BINARY_TYPE:
      return answer.value<cl_program_binary_type>(binary_type(build));
    case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE:
      return answer.value<size_t>(build.executable ? build.executable->variable_bytes : 0);
    case CL_PROGRAM_BUILD_CACHED_KL:
      return answer.value<cl_bool>(build.cached);
    case CL_PROGRAM_BUILD_OUTLINE_KL:
      return answer.text(outline_of(program, build));
    default:
      unknown_query();
  }
}

}  // namespace

Program::Program(Context& context, Devices devices, Origin origin, std::string source)
    : context(&context),
      devices(std::move(devices)),
      origin(origin),
      source(std::move(source)),
      builds_(this->devices.size()) {}

std::size_t Program::index_of(cl_device_id id) const {
  for (const Device* device = &Device::from(id); device; device = device->parent.get()) {
    const auto own = std::ranges::find(devices, device, &Ref<Device>::get);
    if (own != devices.end()) return own - devices.begin();
  }
  fail(CL_INVALID_DEVICE, "the device is not one of the program's");
}

Build Program::build(std::size_t index) const {
  const std::scoped_lock lock(mutex_);
  return builds_[index];
}

std::vector<Build> Program::builds() const {
  const std::scoped_lock lock(mutex_);
  return builds_;
}

void Program::set_build(std::size_t index, Build build) {
  const std::scoped_lock lock(mutex_);
  builds_[index] = std::move(build);
}

void Program::set_constant(std::uint32_t spec_id, std::uint64_t bits) {
  const std::scoped_lock lock(mutex_);
  constants_[spec_id] = bits;
}

spirv::Constants Program::constants() const {
  const std::scoped_lock lock(mutex_);
  return constants_;
}

void Program::begin_builds(std::span<const std::size_t> indices) {
  const std::scoped_lock lock(mutex_);
  require(kernel_count == 0, CL_INVALID_OPERATION, "the program has kernel objects");
  for (const std::size_t index : indices) {
    require(builds_[index].status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "the program is being built");
  }
  for (const std::size_t index : indices)
    builds_[index] = {.status = CL_BUILD_IN_PROGRESS, .binary = builds_[index].binary};
}

Ref<Executable> Program::any_executable() const {
  const std::scoped_lock lock(mutex_);
  for (const Build& build : builds_) {
    if (build.executable) return build.executable;
  }
  fail(CL_INVALID_PROGRAM_EXECUTABLE, "the program has not been built");
}

void add_program_entries(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = entry<create_with_source>;
  table.clCreateProgramWithBinary = entry<create_with_binary>;
  table.clCreateProgramWithBuiltInKernels = entry<create_with_built_in_kernels>;
  table.clCreateProgramWithIL = entry<create_with_il>;
  table.clSetProgramSpecializationConstant = entry<set_specialisation_constant>;
  table.clRetainProgram = entry<Program::retain>;
  table.clReleaseProgram = entry<Program::release>;
  table.clGetProgramInfo = entry<get_program_info>;
  table.clGetProgramBuildInfo = entry<get_build_info>;
}

}  // namespace kl::cpu
