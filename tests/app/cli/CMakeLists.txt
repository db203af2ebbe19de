# These tests are built into core-test: see tests/core/CMakeLists.txt.
