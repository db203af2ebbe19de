#include "cpu-backend/api/error.h"

#include <cstdio>
#include <new>

#include "cpu-backend/api/environment.h"

namespace kl::cpu {
namespace {

cl_int reported(cl_int code, const char* reason) {
  if (debug_wanted()) std::fprintf(stderr, "kernel-lab-cpu: error %d: %s\n", code, reason);
  return code;
}

}  // namespace

void fail(cl_int code, const char* reason) {
  throw ApiError(code, reason);
}

cl_int current_error() noexcept {
  try {
    throw;
  } catch (const ApiError& error) {
    return reported(error.code, error.reason);
  } catch (const std::bad_alloc&) {
    return reported(CL_OUT_OF_HOST_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return reported(CL_OUT_OF_RESOURCES, error.what());
  } catch (...) {
    return reported(CL_OUT_OF_RESOURCES, "unknown exception");
  }
}

}  // namespace kl::cpu
