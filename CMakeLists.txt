cmake_minimum_required(VERSION 3.25)
project(kernel-lab VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Compare OpenCL kernels across devices and compiler flags")

option(KL_DRIVER "Build the built-in CPU driver" ON)
option(KL_LAB "Build the core, the worker and the command line" ON)
option(KL_GUI "Build the window (needs Qt)" ON)
option(KL_TESTS "Build the tests" ON)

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
kl_binaries(product_binaries ${PROJECT_SOURCE_DIR})
add_custom_target(product DEPENDS ${product_binaries})

if(KL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
