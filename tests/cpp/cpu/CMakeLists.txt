set(lessons "${PROJECT_SOURCE_DIR}/lessons")
include("${lessons}/02_cpp/cmake/TorchExtension.cmake")
find_package(OpenMP REQUIRED COMPONENTS CXX)
get_directory_property(level DIRECTORY "${lessons}/02_cpp" DEFINITION BUILT_CPU_LEVELS)

add_kernel_test(cpu_loops LABEL 02_cpp SANITIZERS none address LEVEL ${level}
                SOURCES loops_test.cpp activations_test.cpp
                INCLUDES "${lessons}/02_cpp/csrc" LIBRARIES PyTorch::headers)
add_kernel_test(cpu_threads LABEL 02_cpp SANITIZERS none LEVEL ${level}
                SOURCES threads_test.cpp "${lessons}/02_cpp/csrc/cpu/kernels.cpp"
                INCLUDES "${lessons}/02_cpp/csrc" LIBRARIES PyTorch::cpu OpenMP::OpenMP_CXX)
add_kernel_test(cpu_product LABEL 04_mixed SANITIZERS address LEVEL ${level}
                SOURCES product_test.cpp
                INCLUDES "${lessons}/04_mixed/csrc" LIBRARIES PyTorch::headers)

# Lesson 04's CUDA time loop over lesson 03's emulated kernels, for test_time_loops.py.
add_library(emulated_sequence MODULE
            emulated_sequence.cpp "${lessons}/03_cuda/csrc/emulator/kernels.cpp")
target_include_directories(emulated_sequence PRIVATE
                           "${lessons}/04_mixed/csrc" "${lessons}/03_cuda/csrc")
target_compile_definitions(emulated_sequence PRIVATE LLTM_EMULATED)
target_link_libraries(emulated_sequence PRIVATE PyTorch::cpu Threads::Threads)
set_target_properties(emulated_sequence PROPERTIES
                      PREFIX "" SUFFIX .module LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
