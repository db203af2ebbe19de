# Settings and helpers shared by every target.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROJECT_SOURCE_DIR})
# Designated initialisers leave defaulted members out on purpose.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
# GCC 12's std::stable_sort calls a function that it has deprecated itself, which only Clang reports.
add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
add_link_options(-B${KL_LLVM_ROOT}/bin -fuse-ld=lld)

find_program(KL_CCACHE ccache)
if(KL_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # Relative paths let checkouts share results; the sloppiness is what precompiled headers need.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
      CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${KL_CCACHE})
  add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>
                      "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# What nearly every file of the lab includes.
set(KL_COMMON_HEADERS <algorithm> <array> <charconv> <chrono> <cmath> <filesystem> <functional> <map> <memory> <mutex>
    <optional> <ranges> <set> <span> <stop_token> <string> <thread> <unordered_map> <variant> <vector>
    ${PROJECT_SOURCE_DIR}/core/model/results.h)

# Gives `target` the precompiled header of the library `owner`, and the optimisation level and code model that go with it.
function(kl_share_headers target owner)
  target_precompile_headers(${target} REUSE_FROM ${owner})
  target_compile_options(${target} PRIVATE -fPIC $<TARGET_PROPERTY:${owner},COMPILE_OPTIONS>)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE OFF)
endfunction()

# For code that should be quick, but is never what a user times. Little inlining saves a quarter of its build.
function(kl_optimise_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>
      "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-mllvm -inline-threshold=25 -mllvm -inlinehint-threshold=25>")
  endforeach()
endfunction()

# Sets `variable` to every C++ file under the given folders.
function(kl_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE sources)
  list(TRANSFORM ARGN APPEND /*.h OUTPUT_VARIABLE headers)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${sources} ${headers})
  set(${variable} ${files} PARENT_SCOPE)
endfunction()

# In this environment the C library overwrites freed memory, so that a later use of it fails at once.
set(KL_SPOIL_FREED_MEMORY GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165)

# A GoogleTest program. Test code is not optimised: it would take longer to compile than to run.
function(kl_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES;PRECOMPILE;DEPENDS")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE -O0)
  target_precompile_headers(${name} PRIVATE <gtest/gtest.h> <gmock/gmock.h> ${arg_PRECOMPILE})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  if(arg_DEPENDS)
    add_dependencies(${name} ${arg_DEPENDS})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 ENVIRONMENT ${KL_SPOIL_FREED_MEMORY})
endfunction()

# Sets `variable` to the targets of these types that are defined in `folder` and below, and built by default.
function(kl_targets variable folder types)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  get_property(subfolders DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  set(found)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(excluded ${target} EXCLUDE_FROM_ALL)
    if(NOT excluded AND type MATCHES ${types})
      list(APPEND found ${target})
    endif()
  endforeach()
  foreach(subfolder IN LISTS subfolders)
    kl_targets(below ${subfolder} ${types})
    list(APPEND found ${below})
  endforeach()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Compiles the files of each folder several at a time, so that they share the templates that they use. Their private
# names must therefore differ. A larger batch would make an edit slow to rebuild.
function(kl_batch_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^/.*\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} name)
    math(EXPR batch "0${${name}_count} / ${KL_BATCH}")
    math(EXPR ${name}_count "0${${name}_count} + 1")
    set_source_files_properties(${source} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${name}_${batch})
  endforeach()
endfunction()
