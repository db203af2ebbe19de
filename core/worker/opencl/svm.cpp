#include "core/worker/opencl/svm.h"

#include <cstring>

namespace kl::worker {

bool has_svm(const Target& target) {
  cl_device_svm_capabilities kinds = 0;
  clGetDeviceInfo(target.device(), CL_DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, nullptr);
  return kinds != 0;
}

SvmAllocation::SvmAllocation(const Target& target, std::uint64_t bytes)
    : target_(target), start_(static_cast<char*>(clSVMAlloc(target.context(), CL_MEM_READ_WRITE, bytes, 0))) {
  if (start_ == nullptr) throw cl::Error(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clSVMAlloc");
}

SvmAllocation::~SvmAllocation() {
  clFinish(target_.queue());
  clSVMFree(target_.context(), start_);
}

void SvmAllocation::copy(void* to, const void* from, std::size_t bytes) const {
  const cl_int code = clEnqueueSVMMemcpy(target_.queue(), CL_TRUE, to, from, bytes, 0, nullptr, nullptr);
  if (code != CL_SUCCESS) throw cl::Error(code, "clEnqueueSVMMemcpy");
}

void move_pointers(std::span<char> bytes, const std::vector<Move>& moves) {
  std::uint64_t word = 0;
  for (std::size_t at = 0; !moves.empty() && at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, &bytes[at], sizeof word);
    const Move* found = nullptr;
    for (const Move& move : moves) {
      // One range's end may be another's start.
      if (word - move.from < move.bytes || (word - move.from == move.bytes && found == nullptr))
        found = &move;
    }
    if (found == nullptr) continue;
    word += found->to - found->from;
    std::memcpy(&bytes[at], &word, sizeof word);
  }
}

}  // namespace kl::worker
