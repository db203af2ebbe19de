add_executable(kl-runtime-benchmark runtime_benchmark.cpp)
target_link_libraries(kl-runtime-benchmark PRIVATE OpenCL)
# Drivers that bring a newer C++ runtime cannot load once the system's is in the process.
target_link_options(kl-runtime-benchmark PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(kl-runtime-benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
