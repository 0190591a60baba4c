# dlgpu_embed(TARGET FILE [HOST] [NAME name] [ARCHITECTURES sm_75...] [INCLUDE_DIRECTORIES folder...]
#             [OPTIONS option...])
#
# Compiles a kernel file into a bundle, in a header that TARGET's sources can include: blur.cl gives
# "blur.cl.h", which defines blur_cl and blur_cl_size. With NAME they are "name.h", name and
# name_size. ARCHITECTURES get a cubin each, and OPTIONS go to `dlgpu compile`. The header is made
# again when the file, one that it includes, or the command changes.
#
# With HOST, TARGET also gets `const dlgpu_host_code blur_cl_host`, for dlgpu_program_load_with, and
# then needs no compiler to run its kernels on the host. That takes GCC or Clang.
#
# A cross build runs the dlgpu that is on the PATH, or the one that DLGPU_COMMAND names.
function(dlgpu_embed target file)
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "dlgpu_embed needs CMake 3.21 or later, for its depfile")
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 arg HOST NAME "ARCHITECTURES;INCLUDE_DIRECTORIES;OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "dlgpu_embed takes one file, and does not know: ${arg_UNPARSED_ARGUMENTS}")
  endif()

  if(CMAKE_CROSSCOMPILING)
    find_program(DLGPU_COMMAND dlgpu REQUIRED NO_CMAKE_PATH NO_CMAKE_FIND_ROOT_PATH)
  elseif(NOT DLGPU_COMMAND)
    get_target_property(DLGPU_COMMAND dlgpu::command IMPORTED_LOCATION)
  endif()

  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  if(NOT DEFINED arg_NAME)
    cmake_path(GET file FILENAME arg_NAME)
  endif()
  set(format bundle)
  if(arg_ARCHITECTURES)
    list(JOIN arg_ARCHITECTURES "," architectures)
    string(APPEND format ":${architectures}")
  endif()
  foreach(include IN LISTS arg_INCLUDE_DIRECTORIES)
    cmake_path(ABSOLUTE_PATH include NORMALIZE)
    list(APPEND arg_OPTIONS "-I${include}")
  endforeach()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}-bundles")
  set(header "${folder}/${arg_NAME}.h")
  _dlgpu_compile("${file}" "${header}" --target ${format} ${arg_OPTIONS})
  # Through a target of its own, because TARGET may belong to another folder.
  string(MAKE_C_IDENTIFIER "${arg_NAME}" step)
  add_custom_target(${target}-bundle-${step} DEPENDS "${header}")
  add_dependencies(${target} ${target}-bundle-${step})
  target_include_directories(${target} PRIVATE "${folder}")

  if(arg_HOST)
    set(code "${folder}/${arg_NAME}.host.c")
    _dlgpu_compile("${file}" "${code}" --target host ${arg_OPTIONS})
    set(objects ${target}-host-${step})
    add_library(${objects} OBJECT "${code}")
    set_target_properties(${objects} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    target_compile_options(${objects} PRIVATE -std=gnu11 -O3 -w -fno-fast-math -ffp-contract=off
      -fno-strict-aliasing -fno-math-errno -fno-trapping-math -DDLGPU_HOST_FLAGS)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${objects}>)
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES m)
  endif()
endfunction()

function(_dlgpu_compile file output)
  cmake_path(GET output PARENT_PATH folder)
  add_custom_command(OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${DLGPU_COMMAND}" compile "${file}" ${ARGN} -o "${output}"
            --depfile "${output}.d" --depfile-for ninja # which is how CMake reads it
    DEPENDS "${file}" "${DLGPU_COMMAND}"
    DEPFILE "${output}.d"
    VERBATIM)
endfunction()
