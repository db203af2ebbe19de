add_test(NAME Installer.Setup COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/setup ${PROJECT_SOURCE_DIR})
set_tests_properties(Installer.Setup PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME Installer.Relocatable COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install ${PROJECT_BINARY_DIR})
