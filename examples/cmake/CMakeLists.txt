# cmake -B build -DCMAKE_C_COMPILER=clang-22 -DCMAKE_BUILD_TYPE=Release -DPolynest_DIR="$(polynest path --cmake)"
# cmake --build build && build/product
cmake_minimum_required(VERSION 3.18)
project(product C)

find_package(Polynest REQUIRED)

add_executable(product ../product.c)
target_compile_options(product PRIVATE -march=native)
# With `trace`, the program says at exit which nests ran their optimized code.
polynest_optimize(product OPTIONS trace)
