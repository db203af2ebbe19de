find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg DBus)
find_library(KL_QSCINTILLA qscintilla2_qt6 REQUIRED)

# The window is a library, so that the tests can drive the real one.
kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(kl_window STATIC ${sources})
set_target_properties(kl_window PROPERTIES AUTOMOC ON)
target_link_libraries(kl_window PUBLIC kl_charts Qt6::DBus ${KL_QSCINTILLA})
kl_share_headers(kl_window kl_charts)
# They loop over whole buffers.
set_source_files_properties(buffers/buffer_pair.cpp buffers/colour_view.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -O2)

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/icons/actions/*.svg
     ${PROJECT_SOURCE_DIR}/resources/icons/controls/*.svg)
qt_add_resources(kl_window icons PREFIX / BASE ${PROJECT_SOURCE_DIR}/resources
                 FILES ${icons} ${PROJECT_SOURCE_DIR}/resources/icons/kernel-lab.svg)
file(GLOB templates CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} start/templates/*)
qt_add_resources(kl_window texts PREFIX / FILES style.qss editor/opencl_words.txt ${templates})

add_executable(kernel-lab-gui main.cpp)
target_link_libraries(kernel-lab-gui PRIVATE kl_window kl_report_qt)
kl_share_headers(kernel-lab-gui kl_charts)
