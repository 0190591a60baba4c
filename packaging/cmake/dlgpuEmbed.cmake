# dlgpu_embed(TARGET FILE [NAME name] [ARCHITECTURES sm_75...] [INCLUDE_DIRECTORIES folder...]
#             [OPTIONS option...])
#
# Compiles a kernel file into a bundle, in a header that TARGET's sources can include: blur.cl gives
# "blur.cl.h", which defines blur_cl and blur_cl_size. With NAME they are "name.h", name and
# name_size. ARCHITECTURES get a cubin each, and OPTIONS go to `dlgpu compile`. The header is made
# again when the file, one that it includes, or the command changes.
#
# A cross build runs the dlgpu that is on the PATH, or the one that DLGPU_COMMAND names.
function(dlgpu_embed target file)
  if(CMAKE_VERSION VERSION_LESS 3.21)
    message(FATAL_ERROR "dlgpu_embed needs CMake 3.21 or later, for its depfile")
  endif()
  cmake_parse_arguments(PARSE_ARGV 2 arg "" NAME "ARCHITECTURES;INCLUDE_DIRECTORIES;OPTIONS")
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
  add_custom_command(OUTPUT "${header}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${DLGPU_COMMAND}" compile "${file}" --target ${format} ${arg_OPTIONS} -o "${header}"
            --depfile "${header}.d" --depfile-for ninja # which is how CMake reads it
    DEPENDS "${file}" "${DLGPU_COMMAND}"
    DEPFILE "${header}.d"
    VERBATIM)
  # Through a target of its own, because TARGET may belong to another folder.
  string(MAKE_C_IDENTIFIER "${arg_NAME}" step)
  add_custom_target(${target}-bundle-${step} DEPENDS "${header}")
  add_dependencies(${target} ${target}-bundle-${step})
  target_include_directories(${target} PRIVATE "${folder}")
endfunction()
