#include <llvm/Support/JSON.h>

#include <numeric>
#include "cpu-backend/api/answer.h"
#include "cpu-backend/api/cl_kernel_lab.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/kernel.h"
#include "cpu-backend/api/limits.h"

namespace kl::cpu {
namespace {

std::string remarks_json(const Explanation& explanation) {
  llvm::json::Array remarks;
  for (const Remark& remark : explanation.remarks) {
    remarks.push_back(llvm::json::Object{
        {"file", remark.file}, {"line", remark.line}, {"kind", remark.kind}, {"text", remark.text}});
  }
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(
      llvm::json::Object{{"format", 1},
                         {"remarks", std::move(remarks)},
                         {"specialised", llvm::json::Array(explanation.specialised)}});
  return text;
}

void get_kernel_info(cl_kernel id, cl_kernel_info name, size_t capacity, void* value, size_t* size) {
  const Kernel& kernel = Kernel::from(id);
  KernelFunction& function = *kernel.targets.front().function;
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_KERNEL_FUNCTION_NAME:
      return answer.text(function.info.name);
    case CL_KERNEL_NUM_ARGS:
      return answer.value<cl_uint>(function.info.args.size());
    case CL_KERNEL_REFERENCE_COUNT:
      return answer.value<cl_uint>(kernel.reference_count());
    case CL_KERNEL_CONTEXT:
      return answer.value<cl_context>(kernel.program->context->id());
    case CL_KERNEL_PROGRAM:
      return answer.value<cl_program>(kernel.program->id());
    case CL_KERNEL_ATTRIBUTES:
      // The specification wants none for a program that was not made from source.
      return answer.text(kernel.program->origin == Program::Origin::binary || kernel.program->module
                             ? ""
                             : function.info.attributes);
    case CL_KERNEL_IR_KL:
      return answer.text(function.explanation()->ir);
    case CL_KERNEL_ASSEMBLY_KL:
      return answer.text(function.explanation()->assembly);
    case CL_KERNEL_REMARKS_KL:
      return answer.text(remarks_json(*function.explanation()));
    case CL_KERNEL_CACHED_KL:
      return answer.value<cl_bool>(function.code().is_cached());
    case CL_KERNEL_CONTESTED_KL:
      return answer.value<cl_bool>(function.code().is_contested());
    case CL_KERNEL_COMPILE_TIME_KL:
      return answer.value<cl_ulong>(function.compile_ns());
    default:
      unknown_query();
  }
}

void get_work_group_info(cl_kernel id, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                         void* value, size_t* size) {
  const Kernel& kernel = Kernel::from(id);
  const KernelInfo& info = kernel.function_on(device).info;
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_KERNEL_WORK_GROUP_SIZE:
      return answer.value<size_t>(limits::work_group_size);
    case CL_KERNEL_COMPILE_WORK_GROUP_SIZE:
      return answer.list(info.required_local_size.value_or(std::array<size_t, 3>{}));
    case CL_KERNEL_LOCAL_MEM_SIZE:
      return answer.value<cl_ulong>(saturating_mad(kernel.arguments.local_bytes(info), 1, info.local_bytes));
    case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return answer.value<size_t>(preferred_group_multiple());
    // The code generator spills as it needs, and does not say how much.
    case CL_KERNEL_SPILL_MEM_SIZE_INTEL:
      return answer.value<cl_ulong>(0);
    case CL_KERNEL_PRIVATE_MEM_SIZE:
      return answer.value<cl_ulong>(info.private_bytes);
    default:
      unknown_query();
  }
}

void get_sub_group_info(cl_kernel id, cl_device_id device, cl_kernel_sub_group_info name, size_t input_size,
                        const void* input, size_t capacity, void* value, size_t* size) {
  const KernelFunction& function = Kernel::from(id).function_on(device);
  const size_t lanes = sub_group_size(function.info, function.options);
  const size_t required_count = function.info.required_sub_groups;
  const Answer answer{capacity, value, size};
  const auto holds_sizes = [](size_t bytes, size_t most) {
    return bytes > 0 && bytes % sizeof(size_t) == 0 && bytes <= most * sizeof(size_t);
  };
  const auto product_of_input = [&](size_t most) {
    require(input && holds_sizes(input_size, most), CL_INVALID_VALUE,
            "the input is null, or its size does not suit param_name");
    const std::span sizes(static_cast<const size_t*>(input), input_size / sizeof(size_t));
    return std::accumulate(sizes.begin(), sizes.end(), size_t{1},
                           [](size_t a, size_t b) { return saturating_mad(a, b); });
  };
  switch (name) {
    case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
      product_of_input(limits::dimensions);
      return answer.value<size_t>(lanes);
    case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
      return answer.value<size_t>(llvm::divideCeil(product_of_input(limits::dimensions), lanes));
    case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT: {
      const size_t count = product_of_input(1);
      const size_t bytes = value ? std::min(capacity, sizeof(Extent)) : sizeof(Extent);
      require(holds_sizes(bytes, limits::dimensions), CL_INVALID_VALUE,
              "param_value_size is not that of one to three sizes");
      // The answer has one dimension and no partial sub-group, so a kernel's required size can rule it out.
      const Extent local{saturating_mad(count, lanes), 1, 1};
      const bool fits = count > 0 && (required_count == 0 || count == required_count) &&
                        local[0] <= limits::work_group_size &&
                        function.info.required_local_size.value_or(local) == local;
      return answer.bytes((fits ? local : Extent{}).data(), bytes);
    }
    case CL_KERNEL_MAX_NUM_SUB_GROUPS:
      return answer.value<size_t>(required_count != 0 ? required_count : limits::work_group_size / lanes);
    case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
      return answer.value<size_t>(required_count);
    case CL_KERNEL_COMPILE_SUB_GROUP_SIZE_INTEL:
      return answer.value<size_t>(function.info.required_sub_group_size);
    default:
      unknown_query();
  }
}

cl_kernel_arg_address_qualifier address_qualifier(AddressSpace space) {
  switch (space) {
    case AddressSpace::global:
      return CL_KERNEL_ARG_ADDRESS_GLOBAL;
    case AddressSpace::constant:
      return CL_KERNEL_ARG_ADDRESS_CONSTANT;
    case AddressSpace::local:
      return CL_KERNEL_ARG_ADDRESS_LOCAL;
    default:
      return CL_KERNEL_ARG_ADDRESS_PRIVATE;
  }
}

cl_kernel_arg_access_qualifier access_qualifier(std::string_view access) {
  if (access == "read_only") return CL_KERNEL_ARG_ACCESS_READ_ONLY;
  if (access == "write_only") return CL_KERNEL_ARG_ACCESS_WRITE_ONLY;
  return access == "read_write" ? CL_KERNEL_ARG_ACCESS_READ_WRITE : CL_KERNEL_ARG_ACCESS_NONE;
}

cl_kernel_arg_type_qualifier type_qualifiers(llvm::StringRef words) {
  return (words.contains("const") ? CL_KERNEL_ARG_TYPE_CONST : 0) |
         (words.contains("restrict") ? CL_KERNEL_ARG_TYPE_RESTRICT : 0) |
         (words.contains("volatile") ? CL_KERNEL_ARG_TYPE_VOLATILE : 0);
}

void get_arg_info(cl_kernel id, cl_uint index, cl_kernel_arg_info name, size_t capacity, void* value,
                  size_t* size) {
  const KernelFunction& function = *Kernel::from(id).targets.front().function;
  require(index < function.info.args.size(), CL_INVALID_ARG_INDEX, "the kernel has fewer arguments");
  require(function.options.arg_info, CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
          "the program was built without -cl-kernel-arg-info");
  const ArgInfo& arg = function.info.args[index];
  const Answer answer{capacity, value, size};
  switch (name) {
    case CL_KERNEL_ARG_ADDRESS_QUALIFIER:
      return answer.value<cl_uint>(address_qualifier(arg.address_space));
    case CL_KERNEL_ARG_ACCESS_QUALIFIER:
      return answer.value<cl_uint>(access_qualifier(arg.access));
    case CL_KERNEL_ARG_TYPE_QUALIFIER:
      return answer.value<cl_bitfield>(type_qualifiers(arg.qualifiers));
    case CL_KERNEL_ARG_TYPE_NAME:
      return answer.text(arg.type);
    case CL_KERNEL_ARG_NAME:
      return answer.text(arg.name);
    case CL_KERNEL_ARG_LAYOUT_KL:
      return answer.text(arg.layout);
    default:
      unknown_query();
  }
}

}  // namespace

void add_kernel_query_entries(cl_icd_dispatch& table) {
  table.clGetKernelInfo = entry<get_kernel_info>;
  table.clGetKernelWorkGroupInfo = entry<get_work_group_info>;
  table.clGetKernelSubGroupInfo = table.clGetKernelSubGroupInfoKHR = entry<get_sub_group_info>;
  table.clGetKernelArgInfo = entry<get_arg_info>;
}

}  // namespace kl::cpu
