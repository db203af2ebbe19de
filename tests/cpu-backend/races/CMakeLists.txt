# The runtime's tests of threads again, under ThreadSanitizer, which cannot share a program with another sanitizer.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=")
  return()
endif()

set(runtime background command host_memory mapping_pool stream thread_team transfer work_shares)
list(TRANSFORM runtime REPLACE ".+" "${PROJECT_SOURCE_DIR}/cpu-backend/runtime/\\0.cpp")
add_executable(kl-race-tests ${runtime} plain_arena.cpp
               ../runtime/stream_test.cpp ../runtime/thread_team_test.cpp ../runtime/transfer_test.cpp)
target_include_directories(kl-race-tests SYSTEM PRIVATE ${KL_LLVM_ROOT}/include)
target_link_libraries(kl-race-tests PRIVATE GTest::gtest_main)
target_compile_options(kl-race-tests PRIVATE -O0 -g1 -fsanitize=thread)
target_link_options(kl-race-tests PRIVATE -fsanitize=thread)
set_target_properties(kl-race-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_test(NAME Runtime.HasNoDataRace COMMAND kl-race-tests)
