# What differs between the packages. CPack reads this once for each generator.

set(CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_KL_BUILD};kernel-lab;headless;/")

if(CPACK_GENERATOR STREQUAL "DEB")
  # The built-in driver is not registered in /etc/OpenCL/vendors: its oneTBB can keep Intel's runtime from
  # loading in other programs.
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, libtbb-dev")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "clang, gfortran, openssh-client, pocl-opencl-icd")
  if(CPACK_KL_WINDOW)
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_KL_BUILD};kernel-lab;window;/")
    # Loaded at run time, so dpkg-shlibdeps cannot see them.
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
  endif()
else()
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_KL_BUILD};kernel-lab;bundled;/")
  set(CPACK_PACKAGE_FILE_NAME "kernel-lab-${CPACK_PACKAGE_VERSION}-headless-x86_64")
endif()

if(CPACK_GENERATOR STREQUAL "TGZ" AND CPACK_KL_WINDOW)
  list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_KL_BUILD};kernel-lab;window;/" "${CPACK_KL_BUILD};kernel-lab;portable;/")
  set(CPACK_PACKAGE_FILE_NAME "kernel-lab-${CPACK_PACKAGE_VERSION}-x86_64")
endif()
