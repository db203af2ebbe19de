#include "core/capture/layer/programs.h"

#include <cstring>
#include <set>

#include "core/capture/layer/header_copies.h"
#include "core/capture/layer/recorder.h"
#include "core/capture/layer/spirv_constants.h"
#include "core/formats/source_tree.h"
#include "core/support/files.h"

namespace kl::layer {
namespace {

namespace fs = std::filesystem;
using Notify = void (*)(cl_program, void*);

struct Programs {
  std::mutex mutex;
  std::unordered_map<cl_program, std::shared_ptr<const Program>> all;
};

cl_program remember(cl_program handle, Program program) {
  auto& programs = per_process<Programs>();
  const std::lock_guard lock(programs.mutex);
  if (handle != nullptr) programs.all[handle] = std::make_shared<const Program>(std::move(program));
  return handle;
}

std::string_view without_final_nuls(std::string_view bytes) {
  return bytes.substr(0, bytes.find_last_not_of('\0') + 1);
}

fs::path source_file_of(const unsigned char* binary, std::size_t size) {
  return fs::path(instructions.sources_folder) /
         (content_hash(without_final_nuls({reinterpret_cast<const char*>(binary), size})) + ".json");
}

cl_program from_source(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                       cl_int* code) {
  cl_program handle = next.clCreateProgramWithSource(context, count, strings, lengths, code);
  std::string text;
  for (cl_uint i = 0; handle != nullptr && i < count; ++i)
    text += lengths != nullptr && lengths[i] > 0 ? without_final_nuls({strings[i], lengths[i]}) : strings[i];
  return remember(handle, {.sources = {{valid_utf8(text)}}, .is_from_source = true});
}

cl_program from_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                       const unsigned char** binaries, cl_int* statuses, cl_int* code) {
  cl_program handle =
      next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, code);
  if (handle == nullptr) return nullptr;
  Program program;
  try {
    journal::decode(read_file(source_file_of(binaries[0], sizes[0])), program.sources);
  } catch (const Error&) {
    program = {.obstacle =
                   "the program loaded it as a binary; if it keeps a cache of kernels, empty that and "
                   "capture again, and the lab will know the source from then on"};
  }
  return remember(handle, std::move(program));
}

cl_program remember_module(cl_program handle, const void* il, size_t size) {
  if (handle == nullptr) return nullptr;
  return remember(handle,
                  {.sources = {{.module = {static_cast<const char*>(il), size}}}, .is_from_source = true});
}

cl_program from_il(cl_context context, const void* il, size_t size, cl_int* code) {
  return remember_module(next.clCreateProgramWithIL(context, il, size, code), il, size);
}

constexpr const char* il_extension_function = "clCreateProgramWithILKHR";

cl_program from_il_by_extension(cl_context context, const void* il, size_t size, cl_int* code) {
  std::vector<cl_device_id> devices(
      std::max(1U, info<cl_uint>(next.clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES)));
  next.clGetContextInfo(context, CL_CONTEXT_DEVICES, devices.size() * sizeof(cl_device_id), devices.data(),
                        nullptr);
  const auto create = reinterpret_cast<decltype(&from_il)>(next.clGetExtensionFunctionAddressForPlatform(
      info<cl_platform_id>(next.clGetDeviceInfo, devices[0], CL_DEVICE_PLATFORM), il_extension_function));
  if (create != nullptr) return remember_module(create(context, il, size, code), il, size);
  if (code != nullptr) *code = CL_INVALID_CONTEXT;
  return nullptr;
}

void* extension_function(cl_platform_id platform, const char* name) {
  void* function = next.clGetExtensionFunctionAddressForPlatform(platform, name);
  const bool is_ours = function != nullptr && std::strcmp(name, il_extension_function) == 0;
  return is_ours ? reinterpret_cast<void*>(from_il_by_extension) : function;
}

cl_int set_constant(cl_program handle, cl_uint id, size_t size, const void* value) {
  const cl_int code = next.clSetProgramSpecializationConstant(handle, id, size, value);
  if (code != CL_SUCCESS) return code;
  Program program = *program_state(handle);
  program.constants[id].assign(static_cast<const char*>(value), size);
  remember(handle, std::move(program));
  return code;
}

cl_program from_built_in(cl_context context, cl_uint count, const cl_device_id* devices, const char* names,
                         cl_int* code) {
  return remember(next.clCreateProgramWithBuiltInKernels(context, count, devices, names, code),
                  {.obstacle = "it is built into the device, and has no source"});
}

/// Before the build, whose callback may launch kernels already.
void note_options(cl_program handle, const char* options, std::map<std::string, std::string> headers) {
  Program program = *program_state(handle);
  if (!program.is_from_source) return;
  std::error_code gone;
  RecordedSource& source = program.sources.front();
  source.options = valid_utf8(options != nullptr ? options : "");
  source.folder = fs::current_path(gone);
  source.headers = std::move(headers);
  source.module = with_constants(source.module, program.constants);
  quietly([&] { copy_headers(source); });
  remember(handle, std::move(program));
}

void note_build_time(cl_program handle, Program program, std::int64_t start_ns) {
  const std::int64_t end_ns = journal::now_ns();
  recorder().add_host_time(Activity::build, start_ns, end_ns);
  program.build_ns += static_cast<double>(end_ns - start_ns);
  remember(handle, std::move(program));
}

cl_int build(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
             Notify notify, void* data) {
  note_options(handle, options, {});
  const std::int64_t start_ns = journal::now_ns();
  const cl_int code = next.clBuildProgram(handle, count, devices, options, notify, data);
  note_build_time(handle, *program_state(handle), start_ns);
  return code;
}

cl_int compile(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options,
               cl_uint header_count, const cl_program* headers, const char** names, Notify notify,
               void* data) {
  std::map<std::string, std::string> texts;
  for (cl_uint i = 0; headers != nullptr && names != nullptr && i < header_count; ++i) {
    const std::shared_ptr<const Program> header = program_state(headers[i]);
    if (header->is_from_source && names[i] != nullptr) texts.emplace(names[i], header->sources.front().text);
  }
  note_options(handle, options, std::move(texts));
  const std::int64_t start_ns = journal::now_ns();
  const cl_int code =
      next.clCompileProgram(handle, count, devices, options, header_count, headers, names, notify, data);
  note_build_time(handle, *program_state(handle), start_ns);
  return code;
}

cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint input_count, const cl_program* inputs, Notify notify, void* data, cl_int* code) {
  Program linked;
  for (cl_uint i = 0; inputs != nullptr && i < input_count; ++i) {
    const std::shared_ptr<const Program> input = program_state(inputs[i]);
    linked.sources.insert(linked.sources.end(), input->sources.begin(), input->sources.end());
    linked.build_ns += input->build_ns;
    if (!input->obstacle.empty()) linked.obstacle = input->obstacle;
  }
  const std::int64_t start_ns = journal::now_ns();
  cl_program handle =
      next.clLinkProgram(context, count, devices, options, input_count, inputs, notify, data, code);
  note_build_time(handle, std::move(linked), start_ns);
  return handle;
}

/// A program that asks for binaries means to load them again, perhaps in a later run.
void remember_binaries(cl_program handle, unsigned char* const* binaries) {
  const std::shared_ptr<const Program> program = program_state(handle);
  if (!program->obstacle.empty()) return;
  std::vector<size_t> sizes(info<cl_uint>(next.clGetProgramInfo, handle, CL_PROGRAM_NUM_DEVICES));
  next.clGetProgramInfo(handle, CL_PROGRAM_BINARY_SIZES, sizes.size() * sizeof(size_t), sizes.data(),
                        nullptr);
  const std::string text = journal::encode(program->sources);
  make_folder(instructions.sources_folder);
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (binaries[i] != nullptr && sizes[i] > 0 && may_write(text.size()))
      write_file_atomically(source_file_of(binaries[i], sizes[i]), text);
  }
}

cl_int program_info(cl_program handle, cl_program_info name, size_t size, void* value, size_t* needed) {
  const cl_int code = next.clGetProgramInfo(handle, name, size, value, needed);
  if (code == CL_SUCCESS && name == CL_PROGRAM_BINARIES && value != nullptr)
    quietly([&] { remember_binaries(handle, static_cast<unsigned char**>(value)); });
  return code;
}

}  // namespace

std::string Program::identity() const {
  std::string hashes;
  for (const RecordedSource& source : sources) {
    hashes += content_hash(source.text + source.module) + content_hash(options_in_tree(source.options, {}));
    // Where headers lie may differ from run to run, as a temporary folder does.
    std::set<std::string> copies;
    for (const auto& copy : source.copies) copies.insert(content_hash(copy.second));
    hashes += join({copies.begin(), copies.end()}, "");
    for (const auto& [name, text] : source.headers) hashes += name + content_hash(text);
  }
  return obstacle.empty() ? content_hash(hashes) : "";
}

std::shared_ptr<const Program> program_state(cl_program handle) {
  auto& programs = per_process<Programs>();
  const std::lock_guard lock(programs.mutex);
  const auto found = programs.all.find(handle);
  if (found != programs.all.end()) return found->second;
  return std::make_shared<const Program>(
      Program{.obstacle = "the program made it through an extension, which no layer sees"});
}

void intercept_programs(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = from_source;
  table.clCreateProgramWithBinary = from_binary;
  table.clCreateProgramWithIL = from_il;
  table.clGetExtensionFunctionAddressForPlatform = extension_function;
  table.clSetProgramSpecializationConstant = set_constant;
  table.clCreateProgramWithBuiltInKernels = from_built_in;
  table.clBuildProgram = build;
  table.clCompileProgram = compile;
  table.clLinkProgram = link;
  table.clGetProgramInfo = program_info;
}

}  // namespace kl::layer
