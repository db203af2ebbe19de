#include "core/worker/opencl/compile.h"

#include "core/formats/source_tree.h"
#include "core/formats/spirv_text.h"
#include "core/support/text.h"
#include "core/worker/opencl/errors.h"

namespace kl::worker {
namespace {

void add_log(const Target& target, const cl::Program& program, std::string& log) {
  const std::string text(trim(before_nul(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(target.device))));
  if (!text.empty()) log += (log.empty() ? "" : "\n") + text;
}

/// Throws Error for SPIR-V that cannot be assembled or that the driver refuses.
cl::Program create(const Target& target, const std::string& text, const std::string& file) {
  if (!is_spirv_source(file)) return {target.context, text};
  const auto& properties = target.description.properties;
  const auto versions = properties.find("CL_DEVICE_IL_VERSION");
  if (versions == properties.end() || !contains(versions->second, "SPIR-V"))
    throw Error({file, 1, 1}, "", "the device lacks SPIR-V");
  const std::string module = assemble_spirv(text, file);
  cl_int code = CL_SUCCESS;
  cl::Program program(clCreateProgramWithIL(target.context(), module.data(), module.size(), &code));
  if (code != CL_SUCCESS) throw Error({file, 1, 1}, "", "the driver refuses the module: " + error_name(code));
  return program;
}

Compiled build(const Target& target, const protocol::BuildRequest& request) {
  cl_device_id device = target.device();
  Compiled result;
  if (request.linked.empty()) {
    result.program = create(target, request.source, request.file);
    result.code = clBuildProgram(result.program(), 1, &device,
                                 driver_options(target, request, request.options).c_str(), nullptr, nullptr);
    add_log(target, result.program, result.log);
    return result;
  }
  result.object = create(target, request.source, request.file);
  std::vector<cl::Program> objects;
  std::vector<cl_program> handles;
  const auto add = [&](const cl::Program& object, const std::string& options) {
    handles.push_back(objects.emplace_back(object)());
    const cl_int code =
        clCompileProgram(object(), 1, &device, driver_options(target, request, options).c_str(), 0, nullptr,
                         nullptr, nullptr, nullptr);
    if (code != CL_SUCCESS) result.code = code;
    add_log(target, object, result.log);
  };
  add(result.object, request.options);
  for (const protocol::LinkedUnit& unit : request.linked)
    add(create(target, unit.source, unit.file), unit.options.value_or(request.options));
  if (result.code != CL_SUCCESS) return result;
  result.program = cl::Program(clLinkProgram(target.context(), 1, &device, "", handles.size(), handles.data(),
                                             nullptr, nullptr, &result.code));
  if (result.program() != nullptr) add_log(target, result.program, result.log);
  return result;
}

}  // namespace

std::string driver_options(const Target& target, const protocol::BuildRequest& request,
                           const std::string& options) {
  return "-cl-kernel-arg-info -DKL_BUILD=0x" + request.salt + target.options + " " +
         options_in_tree(options, request.folders);
}

Compiled compile(const Target& target, const protocol::BuildRequest& request) {
  try {
    return build(target, request);
  } catch (const Error& error) {
    return {.code = CL_INVALID_VALUE, .log = to_string(error.location()) + ": error: " + error.message()};
  }
}

}  // namespace kl::worker
