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
set(core_headers ${KL_COMMON_HEADERS} <fmt/format.h> <nlohmann/json.hpp>)

# What loops over all the cells of a run, or all the lines of a text.
kl_sources(cell_sources support stats experiment guide formats plan analysis presentation editing)
list(REMOVE_ITEM cell_sources ${base_sources})
list(REMOVE_ITEM core_sources ${cell_sources})
add_library(kl-cells STATIC ${cell_sources})
target_link_libraries(kl-cells PUBLIC kl-base fmt::fmt tomlplusplus::tomlplusplus PRIVATE ${KL_MUPARSER})
kl_optimise_lightly(kl-cells)
target_precompile_headers(kl-cells PRIVATE ${core_headers})

# The rest waits for workers and files, so optimising it would only lengthen the build.
add_library(kl-core STATIC ${core_sources})
target_link_libraries(kl-core PUBLIC kl-cells)
target_compile_options(kl-core PRIVATE -O0)
target_precompile_headers(kl-core PRIVATE ${core_headers})
# The linker keeps the first copy of each template's code, which must not be an unoptimised one.
target_link_options(kl-core INTERFACE
                    LINKER:--whole-archive,$<TARGET_FILE:kl-base>,$<TARGET_FILE:kl-cells>,--no-whole-archive)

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
