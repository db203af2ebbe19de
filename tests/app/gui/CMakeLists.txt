find_package(Qt6 6.4 REQUIRED COMPONENTS Test)

add_library(kl_window_rig STATIC rig.cpp)
target_link_libraries(kl_window_rig PUBLIC kl_window Qt6::Test)
target_compile_options(kl_window_rig PUBLIC -O0)
target_precompile_headers(kl_window_rig PRIVATE <QtWidgets> <QtTest> <qcustomplot.h> <Qsci/qsciscintilla.h> <filesystem>)

# A program that drives the real window, with the real command line, workers and driver.
function(kl_add_window_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE kl_window_rig)
  target_precompile_headers(${name} REUSE_FROM kl_window_rig)
  target_compile_options(${name} PRIVATE -fPIC) # as the precompiled header was
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  foreach(needed kernel-lab kernel-lab-gui kernel-lab-worker kernel-lab-cpu kl-subject)
    if(TARGET ${needed})
      add_dependencies(${name} ${needed})
    endif()
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS *_test.cpp)
# One suite sets the command line's table beside the window's.
set(terminal ${PROJECT_SOURCE_DIR}/app/cli/results_text.cpp ${PROJECT_SOURCE_DIR}/app/cli/terminal.cpp)
kl_add_window_program(kl-window-tests main.cpp ${suites} ${terminal})
target_compile_definitions(kl-window-tests PRIVATE KL_TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
set_target_properties(kl-window-tests PROPERTIES AUTOMOC ON)
foreach(file ${suites})
  string(REGEX REPLACE ".*/(.*)_test.cpp" "\\1" suite ${file})
  add_test(NAME window.${suite} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-display $<TARGET_FILE:kl-window-tests> ${suite})
  set_tests_properties(window.${suite} PROPERTIES TIMEOUT 900)
endforeach()

kl_add_window_program(kl-screenshots EXCLUDE_FROM_ALL screenshots.cpp)
add_custom_target(screenshots USES_TERMINAL
                  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-display $<TARGET_FILE:kl-screenshots> ${PROJECT_SOURCE_DIR}/docs/images
                  DEPENDS kl-screenshots)

kl_add_window_program(kl-window-benchmark EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tests/benchmarks/window/window_benchmark.cpp)
