kl_sources(layer_sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(kernel-lab-layer MODULE ${layer_sources})
target_link_libraries(kernel-lab-layer PRIVATE kl-base)
kl_share_headers(kernel-lab-layer kl-base)
# It joins other people's programs, so it brings no shared library and shows only a layer's two functions. Drivers
# may call back into it until the process ends.
target_link_options(kernel-lab-layer PRIVATE -static-libstdc++ -static-libgcc LINKER:--as-needed LINKER:-z,nodelete
                    LINKER:-z,defs LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
