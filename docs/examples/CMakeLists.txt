# Builds tuned.c against an installed gputune:
#     cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(tuned C)

find_package(gputune 0.1 REQUIRED)
find_package(CUDAToolkit REQUIRED) # for the example's own cudaMalloc

add_executable(tuned tuned.c)
target_link_libraries(tuned PRIVATE gputune::gputune CUDA::cudart)
