// Builds are synchronous: a callback runs before the call that it was given to returns.

#include <numeric>

#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/environment.h"
#include "cpu-backend/api/program.h"
#include "cpu-backend/compiler/frontend/frontend.h"

namespace kl::cpu {
namespace {

struct Callback {
  Callback(void (*function)(cl_program, void*), void* user_data) : function(function), user_data(user_data) {
    require(function || !user_data, CL_INVALID_VALUE, "user_data is given without a callback");
  }

  void operator()(cl_program program) const {
    if (function) function(program, user_data);
  }

  void (*function)(cl_program, void*);
  void* user_data;
};

/// The error codes of one of the three calls.
struct Codes {
  cl_int bad_options;
  cl_int failure;
};

/// Lets `work` fill in `build`, and turns its exceptions into a status and a log.
template <class Work>
cl_int attempt(Build& build, const Codes& codes, const Work& work) {
  build.status = CL_BUILD_ERROR;
  try {
    work();
    build.status = CL_BUILD_SUCCESS;
    return CL_SUCCESS;
  } catch (const OptionError& error) {
    build.log += error.what();
    return codes.bad_options;
  } catch (const std::bad_alloc&) {
    return CL_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    build.log += error.what();
    return codes.failure;
  }
}

/// The program's devices that a list names; all of them for an empty list.
std::vector<std::size_t> chosen_devices(const Program& program, cl_uint count, const cl_device_id* ids) {
  std::vector<std::size_t> indices;
  for (cl_device_id id : optional_list(count, ids)) indices.push_back(program.index_of(id));
  if (indices.empty()) {
    indices.resize(program.devices.size());
    std::iota(indices.begin(), indices.end(), 0);
  }
  return indices;
}

BuildOptions compile_options(const std::string& text) {
  return parse_options(text + " " + std::string(extra_build_options()), Stage::compile);
}

void make_executable(Build& build, ProgramBinary binary, const CodeOptions& options) {
  binary.kind = ProgramBinary::Kind::executable;
  binary.options = spell(options);
  ProgramIr program = load(binary, options);
  binary.bitcode = program.bitcode;
  build.executable = makeIntrusiveRefCnt<Executable>(std::move(program));
  build.binary = std::make_shared<ProgramBinary>(std::move(binary));
}

ProgramBinary compile_source(Build& build, const Program& program, std::span<const Header> headers,
                             const BuildOptions& options) {
  if (program.module) return compile(*program.module, program.constants(), options);
  CompiledObject compilation = compile(program.source, headers, options);
  build.log = std::move(compilation.log);
  build.cached = compilation.cached;
  return std::move(compilation.object);
}

/// Runs `work(build)` for each chosen device, then the callback, and fails if a build did.
template <class Work>
void build_each(Program& program, std::span<const std::size_t> indices, const char* options,
                const Codes& codes, const Callback& callback, const Work& work) {
  program.begin_builds(indices);
  const bool from_binary = program.origin == Program::Origin::binary;
  cl_int code = CL_SUCCESS;
  Build build;
  for (const std::size_t index : indices) {
    // Every device is the same processor, so one compilation of a source serves them all.
    if (from_binary || build.status == CL_BUILD_NONE) {
      build = {.options = options ? options : "",
               .binary = from_binary ? program.build(index).binary : nullptr};
      if (const cl_int own = attempt(build, codes, [&] { work(build); }); own != CL_SUCCESS) code = own;
    }
    program.set_build(index, build);
  }
  callback(program.id());
  require(code == CL_SUCCESS, code, "the build failed; its log says why");
}

void build_program(cl_program id, cl_uint device_count, const cl_device_id* devices, const char* options,
                   void (*notify)(cl_program, void*), void* user_data) {
  Program& program = Program::from(id);
  const auto indices = chosen_devices(program, device_count, devices);
  const Callback callback(notify, user_data);
  require(program.origin != Program::Origin::link, CL_INVALID_OPERATION, "a linked program cannot be built");
  build_each(program, indices, options, {CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE}, callback,
             [&](Build& build) {
               if (build.binary) {
                 make_executable(build, *build.binary,
                                 compile_options(build.binary->options + " " + build.options).code);
               } else {
                 const BuildOptions parsed = compile_options(build.options);
                 make_executable(build, compile_source(build, program, {}, parsed), parsed.code);
               }
             });
}

std::vector<Header> checked_headers(cl_uint count, const cl_program* programs, const char** include_names) {
  const auto names = optional_list(count, include_names);
  std::vector<Header> headers;
  for (cl_program header : optional_list(count, programs)) {
    const char* name = names[headers.size()];
    require(name, CL_INVALID_VALUE, "a header's name is null");
    headers.push_back({name, Program::from(header).source});
  }
  return headers;
}

void compile_program(cl_program id, cl_uint device_count, const cl_device_id* devices, const char* options,
                     cl_uint header_count, const cl_program* header_programs, const char** header_names,
                     void (*notify)(cl_program, void*), void* user_data) {
  Program& program = Program::from(id);
  const auto indices = chosen_devices(program, device_count, devices);
  const Callback callback(notify, user_data);
  const auto headers =
      program.module ? std::vector<Header>() : checked_headers(header_count, header_programs, header_names);
  require(program.origin == Program::Origin::source || program.module, CL_INVALID_OPERATION,
          "the program has no source or SPIR-V");
  build_each(program, indices, options, {CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE}, callback,
             [&](Build& build) {
               build.binary = std::make_shared<ProgramBinary>(
                   compile_source(build, program, headers, compile_options(build.options)));
             });
}

/// The objects and libraries that the inputs hold for a device: one from each, or none at all.
std::vector<ProgramBinary> link_inputs(std::span<const cl_program> ids, const Device& device) {
  std::vector<ProgramBinary> binaries;
  for (cl_program id : ids) {
    const Program& input = Program::from(id);
    if (std::ranges::none_of(input.devices, [&](const auto& own) { return device.is_part_of(*own); }))
      continue;
    const Build build = input.build(input.index_of(device.id()));
    require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION, "an input is being built");
    if (!build.binary) continue;
    require(build.binary->kind != ProgramBinary::Kind::executable, CL_INVALID_OPERATION,
            "an input is an executable");
    binaries.push_back(*build.binary);
  }
  require(binaries.empty() || binaries.size() == ids.size(), CL_INVALID_OPERATION,
          "some inputs are compiled for a device, and others are not");
  return binaries;
}

/// A link that fails still returns its program, which holds the log.
Outcome<cl_program> link_program(cl_context context_id, cl_uint device_count, const cl_device_id* device_ids,
                                 const char* options, cl_uint input_count, const cl_program* input_ids,
                                 void (*notify)(cl_program, void*), void* user_data) {
  Context& context = Context::from(context_id);
  Devices devices;
  for (cl_device_id id : optional_list(device_count, device_ids)) devices.emplace_back(&context.member(id));
  const auto ids = required_list(input_count, input_ids);
  const Callback callback(notify, user_data);
  const auto program = makeIntrusiveRefCnt<Program>(context, devices.empty() ? context.devices : devices,
                                                    Program::Origin::link);

  cl_int code = CL_SUCCESS;
  bool linked_any = false;
  for (std::size_t index = 0; index < program->devices.size(); ++index) {
    const std::vector<ProgramBinary> inputs = link_inputs(ids, *program->devices[index]);
    if (inputs.empty()) continue;
    linked_any = true;
    Build build{.options = options ? options : ""};
    const cl_int own = attempt(build, {CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE}, [&] {
      ProgramBinary binary = link(inputs, parse_options(build.options, Stage::link));
      if (binary.kind == ProgramBinary::Kind::executable) {
        make_executable(build, binary, compile_options(binary.options).code);
      } else {
        build.binary = std::make_shared<ProgramBinary>(std::move(binary));
      }
    });
    if (own == CL_INVALID_LINKER_OPTIONS) context.report(build.log);
    require(own == CL_SUCCESS || own == CL_LINK_PROGRAM_FAILURE, own, "the link could not begin");
    if (own != CL_SUCCESS) code = own;
    program->set_build(index, std::move(build));
  }
  require(linked_any, CL_INVALID_OPERATION, "the inputs have not been compiled");
  cl_program id = program->publish();
  callback(id);
  return {id, code};
}

}  // namespace

void add_build_entries(cl_icd_dispatch& table) {
  table.clBuildProgram = entry<build_program>;
  table.clCompileProgram = entry<compile_program>;
  table.clLinkProgram = entry<link_program>;
}

}  // namespace kl::cpu
