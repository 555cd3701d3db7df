cmake_minimum_required(VERSION 3.26)
project(lltm_app LANGUAGES CXX)

find_package(lltm_mixed 0.1 REQUIRED) # Finds LibTorch too, and checks its version.

add_executable(lltm_app main.cpp)
target_link_libraries(lltm_app PRIVATE lltm_mixed::lltm_mixed)
