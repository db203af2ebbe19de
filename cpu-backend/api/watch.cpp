#include "cpu-backend/api/watch.h"

#include <llvm/Support/JSON.h>

#include "cpu-backend/api/cl_kernel_lab.h"
#include "cpu-backend/api/dispatch.h"
#include "cpu-backend/api/launch.h"
#include "cpu-backend/api/limits.h"
#include "cpu-backend/api/queue.h"
#include "cpu-backend/watch/code/gpu_code.h"
#include "cpu-backend/watch/code/line_table.h"
#include "cpu-backend/watch/run/answer.h"

namespace kl::cpu {
namespace {

std::string text_of(llvm::json::Object answer) {
  answer["format"] = 1;
  std::string text;
  llvm::raw_string_ostream(text) << llvm::json::Value(std::move(answer));
  return text;
}

/// What the compiler cannot do is an answer too, since the reason is worth more than an error code.
template <class Work>
void answer_with(cl_receiver_kl receiver, void* user_data, const Work& work) {
  require(receiver, CL_INVALID_VALUE, "the function that receives the answer is null");
  std::string text;
  try {
    text = work();
  } catch (const CompileError& error) {
    text = text_of(llvm::json::Object{{"error", std::string(error.what())}});
  }
  receiver(text.c_str(), user_data);
}

void watch_kernel(cl_command_queue queue_id, cl_kernel kernel_id, cl_uint dimensions, const size_t* offset,
                  const size_t* global, const size_t* local, const char* request_text,
                  cl_receiver_kl receiver, void* user_data) {
  const Ref queue(&Queue::from(queue_id));
  const Kernel& kernel = Kernel::from(kernel_id);
  const std::optional<watch::Request> request = watch::parse_request(request_text ? request_text : "{}");
  require(request.has_value(), CL_INVALID_VALUE, "the request is not valid");
  auto [function, range] = checked_launch(*queue, kernel, dimensions, offset, global, local);
  require(std::ranges::count(range.global, 0) == 0, CL_INVALID_GLOBAL_WORK_SIZE,
          "there is no work-item to watch");
  if (range.local[0] == 0) range.local = watch::usual_local_size(range);
  std::vector<MemoryRange> memory;
  for (const Arguments::State& state : kernel.arguments.states) {
    const Memory* object = state.memory.get();
    memory.push_back(object ? MemoryRange{object->data(), object->size} : state.svm);
  }
  queue->finish();
  answer_with(receiver, user_data, [&, &function = *function, &range = range] {
    const watch::Layout layout(function.watched.get(request->use), function.info,
                               {range, kernel.arguments.block, memory}, *request);
    require(request->use != watch::Use::trace || layout.number_of(request->item), CL_INVALID_VALUE,
            "the work-item to trace is not in the launch");
    return watch::write_answer(layout, watch::run_watched(layout, queue->device->team, function.options));
  });
}

void get_gpu_code(cl_kernel id, const char* request_text, cl_receiver_kl receiver, void* user_data) {
  const KernelFunction& function = *Kernel::from(id).targets.front().function;
  const auto parsed = llvm::expectedToOptional(llvm::json::parse(request_text ? request_text : ""));
  std::string processor;
  std::vector<std::uint64_t> sizes;
  llvm::json::Path::Root root;
  require(parsed.has_value(), CL_INVALID_VALUE, "the request is not JSON");
  llvm::json::ObjectMapper fields(*parsed, root);
  require(
      fields && fields.map("processor", processor) && fields.map("local", sizes) && sizes.size() <= 3 &&
          std::ranges::all_of(sizes, [](std::uint64_t size) { return size - 1 < limits::work_group_size; }),
      CL_INVALID_VALUE, "the request needs a processor and a local size");
  Extent local{1, 1, 1};
  std::ranges::copy(sizes, local.begin());
  answer_with(receiver, user_data, [&] {
    const watch::GpuCode code =
        watch::compile_for_gpu(function.watched.program, function.info, processor, local);
    return text_of(llvm::json::Object{{"text", code.text},
                                      {"registers", code.registers},
                                      {"scalar_registers", code.scalar_registers},
                                      {"spill_bytes", code.spill_bytes}});
  });
}

void get_lines(cl_kernel id, const char*, cl_receiver_kl receiver, void* user_data) {
  KernelFunction& function = *Kernel::from(id).targets.front().function;
  answer_with(receiver, user_data, [&] {
    llvm::json::Array rows;
    for (const watch::LineRow& row : watch::line_table(function.code()))
      rows.push_back(llvm::json::Object{{"address", row.address}, {"file", row.file}, {"line", row.line}});
    return text_of(llvm::json::Object{{"rows", std::move(rows)}});
  });
}

}  // namespace

const watch::WatchedCode& WatchedVersions::get(watch::Use use) {
  const std::scoped_lock lock(mutex_);
  auto& version = versions_.at(static_cast<std::size_t>(use));
  if (!version)
    version =
        std::make_unique<watch::WatchedCode>(watch::compile_watched(program, kernel_, use, *variables_));
  return *version;
}

void* watch_function(std::string_view name) {
  if (name == "clWatchKernelKL") return reinterpret_cast<void*>(entry<watch_kernel>);
  if (name == "clGetKernelGpuCodeKL") return reinterpret_cast<void*>(entry<get_gpu_code>);
  return name == "clGetKernelLinesKL" ? reinterpret_cast<void*>(entry<get_lines>) : nullptr;
}

}  // namespace kl::cpu
