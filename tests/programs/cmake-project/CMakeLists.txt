# CMake's three ways to CUDA, in one project.
cmake_minimum_required(VERSION 3.18)
project(routes LANGUAGES CXX CUDA)

add_library(squares STATIC square.cu)
add_executable(app main.cu)
set_target_properties(squares app PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 17)
target_link_libraries(app squares)

find_package(CUDAToolkit 10 REQUIRED)
add_library(query STATIC query.cpp)
target_link_libraries(query CUDA::cudart)
target_link_libraries(app query)

find_package(CUDA REQUIRED)
cuda_add_library(legacy STATIC legacy.cu OPTIONS -DANSWER=42)
target_link_libraries(app legacy)
