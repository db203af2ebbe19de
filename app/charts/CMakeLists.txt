find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport)
find_package(QCustomPlotQt6 REQUIRED)

kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(kl_charts STATIC ${sources})
target_link_libraries(kl_charts PUBLIC kl-core Qt6::Widgets Qt6::Svg Qt6::PrintSupport
                                       QCustomPlotQt6::QCustomPlotQt6)
target_precompile_headers(kl_charts PRIVATE <qcustomplot.h>)
