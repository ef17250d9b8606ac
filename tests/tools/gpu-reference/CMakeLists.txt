add_executable(gpu-reference main.cpp)
