cmake_minimum_required(VERSION 3.16)
project(repeat CXX)

find_package(OpenCL REQUIRED)
add_executable(repeat main.cpp)
target_compile_features(repeat PRIVATE cxx_std_17)
target_compile_definitions(repeat PRIVATE DATA_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(repeat PRIVATE OpenCL::OpenCL)
