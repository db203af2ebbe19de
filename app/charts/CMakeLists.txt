find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Svg PrintSupport DBus)
find_package(QCustomPlotQt6 REQUIRED)

kl_sources(sources ${CMAKE_CURRENT_SOURCE_DIR})
add_library(kl_charts STATIC ${sources})
target_link_libraries(kl_charts PUBLIC kl-core Qt6::Widgets Qt6::Svg Qt6::PrintSupport Qt6::DBus
                                       QCustomPlotQt6::QCustomPlotQt6)
# All code that uses Qt shares these settings. It spends its time inside Qt and the core, so optimising it would only
# lengthen the build.
target_compile_options(kl_charts PRIVATE -O0)
target_precompile_headers(kl_charts PRIVATE ${KL_COMMON_HEADERS} <QtWidgets> <qcustomplot.h> <Qsci/qsciscintilla.h>)
