add_subdirectory(api)
add_subdirectory(builtins)
add_subdirectory(compiler)
