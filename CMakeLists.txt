cmake_minimum_required(VERSION 3.25)

set(KL_LLVM_ROOT /usr/lib/llvm-22 CACHE PATH "Where LLVM, Clang and lld 22 are installed")
# The driver needs this Clang anyway, and it compiles the project in about half of GCC's time.
if(NOT DEFINED CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  set(CMAKE_CXX_COMPILER ${KL_LLVM_ROOT}/bin/clang++ CACHE FILEPATH "The C++ compiler")
endif()

# C++ comes last, because the last language decides the form of precompiled headers.
project(kernel-lab VERSION 0.1.0 LANGUAGES C ASM CXX
        DESCRIPTION "Compare OpenCL kernels across devices and compiler flags")

option(KL_DRIVER "Build the built-in CPU driver" ON)
option(KL_LAB "Build the core, the worker and the command line" ON)
option(KL_GUI "Build the window (needs Qt)" ON)
option(KL_TESTS "Build the tests" ON)
set(KL_BATCH 8 CACHE STRING "How many files of a folder to compile as one")

include(GNUInstallDirs)
include(cmake/targets.cmake)

if(KL_DRIVER)
  add_subdirectory(cpu-backend)
endif()
if(KL_LAB)
  add_subdirectory(core)
  add_subdirectory(app)
endif()
if(KL_DRIVER AND KL_LAB)
  add_subdirectory(installer)
endif()

# What `./lab` builds: everything but the tests.
kl_targets(product_binaries ${PROJECT_SOURCE_DIR} "EXECUTABLE|SHARED_LIBRARY|MODULE_LIBRARY")
add_custom_target(product DEPENDS ${product_binaries})

if(KL_BATCH GREATER 1)
  kl_targets(compiled ${PROJECT_SOURCE_DIR} "EXECUTABLE|(SHARED|MODULE|STATIC)_LIBRARY")
  foreach(target IN LISTS compiled)
    kl_batch_sources(${target})
  endforeach()
endif()

if(KL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
