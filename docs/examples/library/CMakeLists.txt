cmake_minimum_required(VERSION 3.25)
project(LoopCost CXX)

find_package(Portent REQUIRED)
add_executable(loop_cost loop_cost.cpp)
target_link_libraries(loop_cost PRIVATE Portent::portent)
