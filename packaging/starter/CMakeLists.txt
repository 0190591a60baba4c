cmake_minimum_required(VERSION 3.21)
project(starter C)

find_package(dlgpu 0.2 REQUIRED)
add_executable(starter main.c)
target_link_libraries(starter PRIVATE dlgpu::dlgpu)
dlgpu_embed(starter apply.cl HOST)
