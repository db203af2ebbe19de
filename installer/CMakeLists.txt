# Install rules and packages. There are four components:
#   headless  the command line, the worker, the built-in driver, the capture layer, the library and the manual
#   window    kernel-lab-gui and its desktop files
#   bundled   the shared libraries that `headless` needs; only in the relocatable archives
#   portable  those that `window` needs, with Qt's plug-ins; only in the archive that has the window
# The programs find each other by relative paths (core/support/paths.h), so the folders' names are fixed.

set(resources ${PROJECT_SOURCE_DIR}/resources)

install(TARGETS kernel-lab kernel-lab-worker DESTINATION bin COMPONENT headless)
install(TARGETS kernel-lab-cpu kernel-lab-layer DESTINATION lib COMPONENT headless)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/kernels ${resources} DESTINATION share/kernel-lab COMPONENT headless
        PATTERN desktop EXCLUDE PATTERN icons EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/kernel-lab COMPONENT headless)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/kernel-lab COMPONENT headless OPTIONAL)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/kernel-lab RENAME copyright COMPONENT headless)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME kernel-lab COMPONENT headless)

set(man_page ${CMAKE_CURRENT_BINARY_DIR}/kernel-lab.1.gz)
install(CODE "execute_process(COMMAND \"${CMAKE_CURRENT_SOURCE_DIR}/man_page\" \"$<TARGET_FILE:kernel-lab>\" \"${man_page}\"
                              COMMAND_ERROR_IS_FATAL ANY)" COMPONENT headless)
install(FILES ${man_page} DESTINATION share/man/man1 COMPONENT headless)

if(KL_GUI)
  install(TARGETS kernel-lab-gui DESTINATION bin COMPONENT window)
  install(FILES ${resources}/desktop/kernel-lab.desktop DESTINATION share/applications COMPONENT window)
  install(FILES ${resources}/desktop/org.kernel_lab.KernelLab.metainfo.xml DESTINATION share/metainfo COMPONENT window)
  install(FILES ${resources}/icons/kernel-lab.svg DESTINATION share/icons/hicolor/scalable/apps COMPONENT window)
endif()

set_target_properties(kernel-lab kernel-lab-worker kernel-lab-cpu PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/kernel-lab")
# RPATH, unlike RUNPATH, also serves the libraries' own needs. The worker keeps RUNPATH, or other vendors'
# drivers would be given our oneTBB.
target_link_options(kernel-lab PRIVATE LINKER:--disable-new-dtags)
target_link_options(kernel-lab-cpu PRIVATE LINKER:--disable-new-dtags)
install(CODE "set(programs \"$<TARGET_FILE:kernel-lab>\" \"$<TARGET_FILE:kernel-lab-worker>\")
              set(driver \"$<TARGET_FILE:kernel-lab-cpu>\")
              include(\"${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake\")" COMPONENT bundled EXCLUDE_FROM_ALL)

if(KL_GUI)
  set_target_properties(kernel-lab-gui PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/kernel-lab")
  target_link_options(kernel-lab-gui PRIVATE LINKER:--disable-new-dtags)
  find_package(Qt6 REQUIRED COMPONENTS Gui)
  set(plugins)
  foreach(plugin platforms/libqxcb platforms/libqoffscreen iconengines/libqsvgicon imageformats/libqsvg
                 platforminputcontexts/libcomposeplatforminputcontextplugin)
    list(APPEND plugins ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}/${plugin}.so)
    cmake_path(GET plugin PARENT_PATH kind)
    install(FILES ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}/${plugin}.so DESTINATION lib/kernel-lab/qt6/plugins/${kind}
            COMPONENT portable EXCLUDE_FROM_ALL)
  endforeach()
  install(FILES qt.conf DESTINATION bin COMPONENT portable EXCLUDE_FROM_ALL)
  install(CODE "set(programs \"$<TARGET_FILE:kernel-lab-gui>\")
                set(driver \"${plugins}\")
                include(\"${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake\")" COMPONENT portable EXCLUDE_FROM_ALL)
endif()

set(CPACK_GENERATOR DEB TXZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/packages.cmake)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_THREADS 0)
set(CPACK_KL_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_KL_WINDOW ${KL_GUI})
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
set(CPACK_PACKAGE_CONTACT "Kernel Lab developers")
set(CPACK_PACKAGE_DESCRIPTION
    "Kernel Lab runs a kernel on every OpenCL device with several sets of flags,
and shows timings, correctness, build logs and generated code side by side.
It has a CPU driver of its own, so no other driver is needed.")
include(CPack)
