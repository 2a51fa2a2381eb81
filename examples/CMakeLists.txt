# Builds the examples against an installed filldown: cmake -S examples -B out -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.16)
project(filldown_examples C CXX)
find_package(filldown 0.1 REQUIRED)

foreach(name price_orders workbook loan_model)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} filldown::filldown)
endforeach()

add_executable(from_c from_c.c)
target_link_libraries(from_c filldown::c)

add_library(filldown-minimal MODULE minimal_module.cpp)
target_link_libraries(filldown-minimal filldown::headers)
target_compile_options(filldown-minimal PRIVATE -ffp-contract=off)
set_target_properties(filldown-minimal PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
