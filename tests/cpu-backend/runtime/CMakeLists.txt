kl_sources(sources .)
kl_add_test(kl-runtime-tests SOURCES ${sources} LIBRARIES kl-cpu-runtime kl-cpu-compiler)
