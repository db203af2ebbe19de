kl_sources(worker_sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(kernel-lab-worker ${worker_sources})
target_compile_definitions(kernel-lab-worker PRIVATE CL_HPP_ENABLE_EXCEPTIONS CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
kl_optimise_lightly(kernel-lab-worker)
target_precompile_headers(kernel-lab-worker PRIVATE ${KL_COMMON_HEADERS} <nlohmann/json.hpp> <CL/opencl.hpp>)
target_link_libraries(kernel-lab-worker PRIVATE kl-base OpenCL::OpenCL ${CMAKE_DL_LIBS})
# Some drivers bring a newer libstdc++ of their own, and fail to load once the system's is in the process.
target_link_options(kernel-lab-worker PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL LINKER:--as-needed)
