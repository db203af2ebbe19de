kl_sources(sources .)
add_executable(kl-generated-kernels ${sources})
target_link_libraries(kl-generated-kernels PRIVATE kl-test-direct)
# The oracle interprets every work-item, which is too slow without optimisation.
target_compile_options(kl-generated-kernels PRIVATE -O1)
set_target_properties(kl-generated-kernels PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(kl-generated-kernels kernel-lab-cpu)

add_test(NAME GeneratedKernels.AreValid COMMAND kl-generated-kernels --validate 48)
add_test(NAME GeneratedKernels.OracleAgreesWithPocl
         COMMAND kl-generated-kernels --first 2 --count 2 --step 4 --peer /etc/OpenCL/vendors/pocl.icd)
add_test(NAME GeneratedKernels.DriverAgreesWithOracle COMMAND kl-generated-kernels --count 72 --jobs 2)
set_tests_properties(GeneratedKernels.DriverAgreesWithOracle PROPERTIES ENVIRONMENT ${KL_SPOIL_FREED_MEMORY})
