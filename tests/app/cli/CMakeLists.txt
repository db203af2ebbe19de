# The C++ tests are built into core-test: see tests/core/CMakeLists.txt.
if(KL_DRIVER)
  add_test(NAME Journey.tune COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tune ${PROJECT_BINARY_DIR})
endif()
