find_package(Qt6 6.4 REQUIRED COMPONENTS Gui)

kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(kl_report_qt STATIC ${sources})
set_target_properties(kl_report_qt PROPERTIES AUTOMOC ON)
target_link_libraries(kl_report_qt PUBLIC kl-report PRIVATE kl_charts Qt6::Gui)
kl_share_headers(kl_report_qt kl_charts)
