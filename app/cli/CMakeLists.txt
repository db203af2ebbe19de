find_package(CLI11 REQUIRED)

kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(kernel-lab ${sources})
target_link_libraries(kernel-lab PRIVATE kl-report kl-core CLI11::CLI11)
# The same code model as the library's, so that its precompiled header fits.
set_target_properties(kernel-lab PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_compile_options(kernel-lab PRIVATE -fPIC)
target_precompile_headers(kernel-lab REUSE_FROM kl-core)
add_dependencies(kernel-lab kernel-lab-worker)
