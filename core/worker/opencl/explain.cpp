#include "core/worker/opencl/explain.h"

#include "core/formats/source_tree.h"
#include "core/model/element_type.h"
#include "core/protocol/messages.h"
#include "core/support/json.h"
#include "core/support/names.h"
#include "core/support/text.h"
#include "core/worker/backend/listings.h"
#include "cpu-backend/api/cl_kernel_lab.h"

namespace kl::worker {
namespace {

/// Empty when the driver has nothing to say.
template <class Query>
std::string text_info(const Query& query) {
  std::size_t size = 0;
  if (query(0, nullptr, &size) != CL_SUCCESS) return "";
  std::string text(size, '\0');
  return query(size, text.data(), nullptr) == CL_SUCCESS ? text.c_str() : "";
}

std::string kernel_text(const cl::Kernel& kernel, cl_kernel_info key) {
  return text_info([&](std::size_t size, void* value, std::size_t* needed) {
    return clGetKernelInfo(kernel(), key, size, value, needed);
  });
}

/// In one call where it fits, since each one parses the source.
template <class Query>
Outline outline_info(const Query& query) {
  std::string text(1 << 16, '\0');
  text = query(text.size(), text.data(), nullptr) == CL_SUCCESS ? before_nul(text) : text_info(query);
  return text.empty() ? Outline{} : protocol::decode<Outline>(text);
}

std::string struct_name(const Json& type, std::size_t serial) {
  const std::vector<std::string> words = split_words(type.value("name", ""));
  return !words.empty() && is_identifier(words.back()) && !builtin_type(words.back())
             ? words.back()
             : "struct" + std::to_string(serial);
}

std::string declare(const Json& type, std::vector<StructType>& structs);

/// Empty unless the fields lie where an experiment's [structs] would put them.
std::vector<std::string> natural_fields(const Json& type, std::vector<StructType>& structs) {
  std::vector<std::string> fields;
  std::uint64_t end = 0;
  std::uint64_t widest = 1;
  const auto aligned = [&](std::uint64_t alignment) { return (end + alignment - 1) / alignment * alignment; };
  for (const Json& field : type.value("kind", "") == "struct" ? type.at("fields") : Json::array()) {
    const Json* element = &field.at("type");
    const auto alignment = std::max<std::uint64_t>(1, element->at("align").get<std::uint64_t>());
    const auto name = field.at("name").get<std::string>();
    if (field.at("offset") != aligned(alignment) || !is_identifier(name)) return {};
    end = aligned(alignment) + element->at("size").get<std::uint64_t>();
    widest = std::max(widest, alignment);
    std::uint64_t length = 1;
    for (; element->at("kind") == "array"; element = &element->at("element"))
      length *= element->at("count").get<std::uint64_t>();
    fields.push_back(declare(*element, structs) + " " + name +
                     (length > 1 ? "[" + std::to_string(length) + "]" : ""));
  }
  return type.at("size") == aligned(widest) ? fields : std::vector<std::string>{};
}

/// The type's name in an experiment. What has no natural layout, such as a union, becomes a struct of bytes.
std::string declare(const Json& type, std::vector<StructType>& structs) {
  std::string scalar =
      type.value("scalar", "") + (type.at("kind") == "vector" ? type.at("count").dump() : "");
  if (builtin_type(scalar)) return scalar;
  std::vector<std::string> fields = natural_fields(type, structs);
  if (fields.empty()) fields = {"uchar bytes[" + type.at("size").dump() + "]"};
  std::string name = struct_name(type, structs.size());
  if (find_named(structs, name) == nullptr) structs.push_back({name, fields});
  return name;
}

}  // namespace

void explain_parameter(const cl::Kernel& kernel, cl_uint index, KernelParameter& parameter) {
  const std::string text = text_info([&](std::size_t size, void* value, std::size_t* needed) {
    return clGetKernelArgInfo(kernel(), index, CL_KERNEL_ARG_LAYOUT_KL, size, value, needed);
  });
  if (text.empty()) return;
  const Json type = parse_json(text).at("type");
  if (type.at("kind") == "opaque") return;
  parameter.type = declare(type, parameter.structs);
  parameter.size = type.at("size").get<std::uint64_t>();
}

void explain_kernel(const cl::Kernel& kernel, const std::string& main_file, Build& build) {
  const std::string assembly = kernel_text(kernel, CL_KERNEL_ASSEMBLY_KL);
  if (assembly.empty()) return;
  append_listing(build, CodeLanguage::assembly, assembly);
  append_listing(build, CodeLanguage::llvm_ir, kernel_text(kernel, CL_KERNEL_IR_KL));
  const std::string text = kernel_text(kernel, CL_KERNEL_REMARKS_KL);
  const Json notes = text.empty() ? Json::object() : parse_json(text);
  for (const Json& remark : notes.value("remarks", Json::array())) {
    const std::string file = remark.value("file", "");
    const Diagnostic diagnostic{
        Severity::remark,
        {file.empty() || file == "<source>" ? main_file : file_key(file), remark.value("line", 0)},
        remark.value("text", "")};
    if (!has(build.diagnostics, diagnostic)) build.diagnostics.push_back(diagnostic);
  }
  const std::string specialised = join(notes.value("specialised", std::vector<std::string>{}), ", ");
  if (specialised.empty()) return;
  build.specialised += (build.specialised.empty() ? "" : "; ") + kernel.getInfo<CL_KERNEL_FUNCTION_NAME>() +
                       ": " + specialised;
}

Outline explain_includes(const cl::Program& program) {
  return outline_info([&](std::size_t size, void* value, std::size_t* needed) {
    return clGetProgramInfo(program(), CL_PROGRAM_INCLUDES_KL, size, value, needed);
  });
}

Outline explain_build(const cl::Program& program, const cl::Device& device) {
  return outline_info([&](std::size_t size, void* value, std::size_t* needed) {
    return clGetProgramBuildInfo(program(), device(), CL_PROGRAM_BUILD_OUTLINE_KL, size, value, needed);
  });
}

double explained_compile_ns(const cl::Kernel& kernel) {
  cl_ulong ns = 0;
  clGetKernelInfo(kernel(), CL_KERNEL_COMPILE_TIME_KL, sizeof ns, &ns, nullptr);
  return static_cast<double>(ns);
}

bool explained_as_cached(const cl::Kernel& kernel) {
  cl_bool cached = CL_TRUE;
  clGetKernelInfo(kernel(), CL_KERNEL_CACHED_KL, sizeof cached, &cached, nullptr);
  return cached != CL_FALSE;
}

bool explained_as_contested(const cl::Kernel& kernel) {
  cl_bool contested = CL_FALSE;
  clGetKernelInfo(kernel(), CL_KERNEL_CONTESTED_KL, sizeof contested, &contested, nullptr);
  return contested != CL_FALSE;
}

bool explained_as_cached(const cl::Program& program, const cl::Device& device) {
  cl_bool cached = CL_FALSE;
  clGetProgramBuildInfo(program(), device(), CL_PROGRAM_BUILD_CACHED_KL, sizeof cached, &cached, nullptr);
  return cached != CL_FALSE;
}

}  // namespace kl::worker
