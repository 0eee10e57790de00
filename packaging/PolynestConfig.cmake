# find_package(Polynest) provides
#
#   polynest_optimize(<target> [OPTIONS <option>...])
#
# which compiles the target's C, C++ and Fortran with the plugin, and gives the plugin to its link and to the links of
# whatever depends on it.

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...3.25)

find_program(Polynest_EXECUTABLE polynest HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../bin" DOC "The polynest command")
if(NOT Polynest_EXECUTABLE)
  set(Polynest_FOUND FALSE)
  set(Polynest_NOT_FOUND_MESSAGE "The polynest command is not on PATH. Name it with -DPolynest_EXECUTABLE=<file>.")
endif()

function(polynest_optimize target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" OPTIONS)
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "polynest_optimize: unexpected `${ARG_UNPARSED_ARGUMENTS}`. Options follow the word OPTIONS.")
  endif()
  # The flags name one version of the plugin, so a new command must configure again.
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${Polynest_EXECUTABLE}")

  set(cmake_names C CXX Fortran)
  set(polynest_names c c++ fortran)
  get_property(enabled GLOBAL PROPERTY ENABLED_LANGUAGES)
  foreach(language name IN ZIP_LISTS cmake_names polynest_names)
    if(NOT language IN_LIST enabled)
      continue()
    endif()
    set(id "${CMAKE_${language}_COMPILER_ID}")
    set(version "${CMAKE_${language}_COMPILER_VERSION}")
    if(NOT id MATCHES "^(Clang|LLVMFlang)$" OR NOT version MATCHES "^22\\.")
      message(FATAL_ERROR "polynest needs clang 22 or flang 22, but the ${language} compiler is ${id} ${version}. "
                          "Set CMAKE_${language}_COMPILER in a new build folder.")
    endif()

    # A CMake list is already in the plugin's grammar.
    execute_process(COMMAND "${Polynest_EXECUTABLE}" flags ${name} "--options=${ARG_OPTIONS}"
                    RESULT_VARIABLE status OUTPUT_VARIABLE flag OUTPUT_STRIP_TRAILING_WHITESPACE)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR "`${Polynest_EXECUTABLE} flags` failed: ${status}")
    endif()
    target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${flag}>")
    # Under LTO, the code of a static library is optimized in the link of its user.
    target_link_options(${target} PUBLIC "$<BUILD_INTERFACE:$<$<LINK_LANGUAGE:${language}>:${flag}>>")
  endforeach()
endfunction()

cmake_policy(POP)
