// An OpenCL driver that is the one at $KL_FAULT_DRIVER with one fault, given as KL_FAULT="FUNCTION KIND
// CALL":
//   crash, exit, hang, error  at that call of the function, counted from 1, unless the file $KL_FAULT_MARK,
//   which it creates, exists rubbish                   prints bytes on stdout and stderr, and then works
//   garble                    writes into the worker's own channel
// and two that act on every call: "clGetEventProfilingInfo lie NS" and "clEnqueueReadBuffer miscompute N".
// "clGetDeviceInfo amd 0" names the device as AMD's driver would.

#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <sstream>
#include <string>
#include <tuple>

namespace {

struct Fault {
  std::string function;
  std::string kind;
  double number = 0;
  int calls = 0;
} fault;

cl_icd_dispatch real;

void scribble(int descriptor) {
  constexpr std::string_view bytes("\x7FKLW\xFF\xFE\0\x1b[2J{\"status\": \"ok\"}\n rubbish", 36);
  std::ignore = ::write(descriptor, bytes.data(), bytes.size());
}

/// Returns whether the call is to fail with an error code.
bool strike() {
  if (++fault.calls != fault.number) return false;
  const int mark = ::open(std::getenv("KL_FAULT_MARK"), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0600);
  if (mark < 0) return false;
  ::close(mark);
  if (fault.kind == "crash") {
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  if (fault.kind == "exit") ::_exit(3);
  while (fault.kind == "hang") ::pause();
  if (fault.kind == "garble") scribble(3);
  for (int i = 0; fault.kind == "rubbish" && i < 100'000; ++i) scribble(1 + i % 2);
  return fault.kind == "error";
}

template <auto Entry, class Result, class... Arguments>
Result faulty(Arguments... arguments) {
  if (!strike()) return (real.*Entry)(arguments...);
  if constexpr (std::is_pointer_v<Result>) {
    if (cl_int* code = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)))
      *code = CL_OUT_OF_HOST_MEMORY;
    return nullptr;
  } else {
    return CL_OUT_OF_HOST_MEMORY;
  }
}

cl_int lying_clock(cl_event event, cl_profiling_info name, size_t size, void* value, size_t* needed) {
  const cl_int code = real.clGetEventProfilingInfo(event, name, size, value, needed);
  if (value != nullptr)
    *static_cast<cl_ulong*>(value) =
        name == CL_PROFILING_COMMAND_END ? static_cast<cl_ulong>(fault.number) : 0;
  return code;
}

/// Changes the first float of an output, which the tests make the only buffer with values of 2 or more.
cl_int miscomputing_read(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                         void* bytes, cl_uint waits, const cl_event* list, cl_event* event) {
  const cl_int code =
      real.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, bytes, waits, list, event);
  auto* first = static_cast<float*>(bytes);
  if (*first >= 2) *first += static_cast<float>(fault.number);
  return code;
}

cl_int amd_names(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* needed) {
  const char* text = name == CL_DEVICE_NAME             ? "gfx1100"
                     : name == CL_DEVICE_BOARD_NAME_AMD ? "Radeon RX 7900 XTX"
                     : name == CL_DEVICE_EXTENSIONS     ? "cl_amd_device_attribute_query"
                                                        : nullptr;
  if (text == nullptr) return real.clGetDeviceInfo(device, name, size, value, needed);
  if (value != nullptr) std::memcpy(value, text, std::strlen(text) + 1);
  if (needed != nullptr) *needed = std::strlen(text) + 1;
  return CL_SUCCESS;
}

void infect(cl_icd_dispatch& table) {
  real = table;
  const auto page = static_cast<std::uintptr_t>(::sysconf(_SC_PAGESIZE));
  const std::uintptr_t before = reinterpret_cast<std::uintptr_t>(&table) % page;
  ::mprotect(reinterpret_cast<char*>(&table) - before, before + sizeof table, PROT_READ | PROT_WRITE);
#define KL_INFECT(name) \
  if (fault.function == #name) table.name = faulty<&cl_icd_dispatch::name>
  KL_INFECT(clGetDeviceIDs);
  KL_INFECT(clCreateContext);
  KL_INFECT(clCreateCommandQueue);
  KL_INFECT(clCreateProgramWithSource);
  KL_INFECT(clBuildProgram);
  KL_INFECT(clCreateKernel);
  KL_INFECT(clCreateBuffer);
  KL_INFECT(clEnqueueWriteBuffer);
  KL_INFECT(clSetKernelArg);
  KL_INFECT(clEnqueueNDRangeKernel);
  KL_INFECT(clGetEventProfilingInfo);
  KL_INFECT(clEnqueueReadBuffer);
  KL_INFECT(clReleaseProgram);
  if (fault.kind == "amd") table.clGetDeviceInfo = amd_names;
  if (fault.kind == "lie") table.clGetEventProfilingInfo = lying_clock;
  if (fault.kind == "miscompute") table.clEnqueueReadBuffer = miscomputing_read;
}

void* load_driver() {
  std::istringstream(std::getenv("KL_FAULT")) >> fault.function >> fault.kind >> fault.number;
  if (fault.function == "load") strike();
  void* library = ::dlopen(std::getenv("KL_FAULT_DRIVER"), RTLD_NOW);
  const auto address_of =
      reinterpret_cast<void* (*)(const char*)>(::dlsym(library, "clGetExtensionFunctionAddress"));
  cl_platform_id platform = nullptr;
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(address_of("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  infect(**reinterpret_cast<cl_icd_dispatch**>(platform));
  return reinterpret_cast<void*>(address_of);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  static const auto address_of = reinterpret_cast<void* (*)(const char*)>(load_driver());
  return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(real.clGetPlatformInfo)
                                                     : address_of(name);
}
