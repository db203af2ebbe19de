kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
kl_add_test(report-test SOURCES ${sources} LIBRARIES kl-report PRECOMPILE <filesystem> <random> <nlohmann/json.hpp>)
