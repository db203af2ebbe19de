add_executable(kl-plain-host plain_host.cpp)
target_link_libraries(kl-plain-host PRIVATE OpenCL)
set_target_properties(kl-plain-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
