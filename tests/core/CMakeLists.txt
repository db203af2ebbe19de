find_package(rapidcheck REQUIRED)

# A driver that passes everything to the built-in one, except for the fault that it is told to make.
add_library(kl-faulty-icd MODULE faults/faulty_icd.cpp)
target_compile_definitions(kl-faulty-icd PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(kl-faulty-icd PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(kl-faulty-icd PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# An ordinary OpenCL program, to be captured.
find_package(OpenCL REQUIRED)
add_executable(kl-subject capture/subject.cpp)
target_compile_definitions(kl-subject PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_compile_options(kl-subject PRIVATE -O0)
target_link_libraries(kl-subject PRIVATE OpenCL::OpenCL)
set_target_properties(kl-subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/(faulty_icd|fuzz_main|subject)\\.cpp$")
# The command line's tests share this program, its rig and its precompiled header.
kl_sources(cli_sources ${PROJECT_SOURCE_DIR}/tests/app/cli)
set(needed kernel-lab kl-faulty-icd kl-subject)
if(KL_DRIVER)
  list(APPEND needed kernel-lab-cpu)
endif()
kl_add_test(core-test SOURCES ${sources} ${cli_sources} LIBRARIES kl-core rapidcheck DEPENDS ${needed}
            PRECOMPILE <filesystem> <random> <stop_token> <thread> <nlohmann/json.hpp>)
target_compile_definitions(core-test PRIVATE KL_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
set_property(SOURCE run/launch/sources_test.cpp PROPERTY COMPILE_DEFINITIONS KL_CLANG="${KL_LLVM_ROOT}/bin/clang")

if(KL_FUZZ)
  add_executable(kl-fuzz fuzz/fuzz_main.cpp fuzz/parsers.cpp)
  target_link_libraries(kl-fuzz PRIVATE kl-core)
  target_link_options(kl-fuzz PRIVATE -fsanitize=fuzzer)
endif()
