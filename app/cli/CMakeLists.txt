find_package(CLI11 REQUIRED)

kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_executable(kernel-lab ${sources})
target_link_libraries(kernel-lab PRIVATE kl-report kl-core CLI11::CLI11)
kl_share_headers(kernel-lab kl-core)
add_dependencies(kernel-lab kernel-lab-worker kernel-lab-layer)
