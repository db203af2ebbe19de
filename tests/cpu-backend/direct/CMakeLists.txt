# Runs kernels on one driver, without the machine's OpenCL loader.
add_library(kl-test-direct STATIC driver.cpp driver.h spirv.cpp spirv.h)
target_compile_options(kl-test-direct PRIVATE -O0)
target_link_libraries(kl-test-direct PUBLIC ${CMAKE_DL_LIBS})
target_compile_definitions(kl-test-direct PUBLIC KL_BUILTIN_DRIVER="${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libkernel-lab-cpu.so")
target_compile_definitions(kl-test-direct PUBLIC KL_CLANG="${KL_LLVM_ROOT}/bin/clang")
