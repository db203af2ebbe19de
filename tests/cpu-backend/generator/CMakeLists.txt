kl_sources(sources .)
add_executable(kl-generated-kernels ${sources})
target_link_libraries(kl-generated-kernels PRIVATE kl-test-direct)
target_compile_options(kl-generated-kernels PRIVATE -O0)
set_target_properties(kl-generated-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(kl-generated-kernels kernel-lab-cpu)

add_test(NAME GeneratedKernels.AgreeWithPocl COMMAND kl-generated-kernels --count 12)
add_test(NAME GeneratedKernels.AgreeUnoptimised COMMAND kl-generated-kernels --first 100 --count 40 --peer none)
