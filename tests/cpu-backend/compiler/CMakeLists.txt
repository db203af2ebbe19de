kl_sources(sources .)
kl_add_test(compiler-tests SOURCES ${sources} LIBRARIES kl-cpu-frontend kl-cpu-runtime kl-cpu-watch-code)
target_compile_definitions(compiler-tests PRIVATE KL_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
