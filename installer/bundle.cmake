# Copies the shared libraries that `programs` and `driver` need into the installation, with their licences.
# The C and C++ runtimes stay the system's: other vendors' drivers need its newer ones.

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES ${programs} LIBRARIES ${driver} RESOLVED_DEPENDENCIES_VAR libraries
     PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")
file(INSTALL ${libraries} DESTINATION "${CMAKE_INSTALL_PREFIX}/lib/kernel-lab" FOLLOW_SYMLINK_CHAIN)

# LLVM and Clang are linked into the driver.
list(TRANSFORM libraries REPLACE ".*/" "")
foreach(name IN LISTS libraries ITEMS llvm-22/lib/libLLVMCore.a llvm-22/lib/libclangSema.a)
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owners ERROR_QUIET)
  string(REGEX MATCH "^[^:]+" package "${owners}")
  if(EXISTS /usr/share/doc/${package}/copyright)
    file(INSTALL /usr/share/doc/${package}/copyright RENAME ${package}
         DESTINATION "${CMAKE_INSTALL_PREFIX}/share/doc/kernel-lab/licences")
  endif()
endforeach()
