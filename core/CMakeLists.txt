find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(OpenCL REQUIRED)
find_library(KL_MUPARSER muparser REQUIRED)
find_library(KL_SPIRV_TOOLS libSPIRV-Tools.a REQUIRED)
find_library(KL_STB stb REQUIRED)

# What the worker and the layer share with the lab. It may link no shared C++ library: see worker/CMakeLists.txt.
kl_sources(base_sources support model data protocol capture/journal)
list(FILTER base_sources EXCLUDE REGEX "/toml_reader\\.")
foreach(name build_log source_tree spirv_text)
  list(APPEND base_sources ${CMAKE_CURRENT_SOURCE_DIR}/formats/${name}.cpp)
endforeach()
add_library(kl-base STATIC ${base_sources})
target_compile_definitions(kl-base PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(kl-base PUBLIC Threads::Threads nlohmann_json::nlohmann_json PRIVATE ${KL_SPIRV_TOOLS} ${KL_STB})
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS KL_VERSION="${PROJECT_VERSION}")
# It loops over whole buffers, so it is optimised in every preset. A seed must give the same bytes everywhere.
target_compile_options(kl-base PRIVATE -O2 -ffp-contract=off)
target_precompile_headers(kl-base PRIVATE ${KL_COMMON_HEADERS} <nlohmann/json.hpp>)

kl_sources(core_sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER core_sources EXCLUDE REGEX "/core/(worker|capture/layer)/")
list(REMOVE_ITEM core_sources ${base_sources})
add_library(kl-core STATIC ${core_sources})
target_link_libraries(kl-core PUBLIC kl-base fmt::fmt tomlplusplus::tomlplusplus PRIVATE ${KL_MUPARSER})
# Nothing here runs while a kernel is timed.
target_compile_options(kl-core PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(kl-core PRIVATE ${KL_COMMON_HEADERS} <fmt/format.h> <nlohmann/json.hpp>)
# A search's own time is taken from its tries.
kl_sources(guide_sources guide)
set_source_files_properties(${guide_sources} PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "-O2;-ffp-contract=off")
# dtl has a member function that cannot compile and is never used, which Clang would refuse.
set_source_files_properties(editing/line_diff.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
                            "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-Wno-delayed-template-parsing-in-cxx20>")

# The build tree has an installation's layout.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/kernel-lab)
foreach(folder kernels resources)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/kernel-lab/${folder} SYMBOLIC)
endforeach()

add_subdirectory(worker)
add_subdirectory(capture/layer)
