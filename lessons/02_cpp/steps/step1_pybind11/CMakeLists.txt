cmake_minimum_required(VERSION 3.26)
project(first_relu LANGUAGES CXX)

include(../../cmake/TorchExtension.cmake) # Finds Python, and the PyTorch that it imports.

Python_add_library(first_relu MODULE WITH_SOABI relu.cpp)
target_compile_definitions(first_relu PRIVATE TORCH_EXTENSION_NAME=first_relu)
target_link_libraries(first_relu PRIVATE PyTorch::cpu)
link_torch_libraries(first_relu PRIVATE torch_python) # Converts between Python's tensors and ours.
