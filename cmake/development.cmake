# Settings for hoplite's own programs and tests. Nothing here reaches a host's targets.
option(HOPLITE_WERROR "Treat warnings as errors" OFF)
set(HOPLITE_SANITIZE "" CACHE STRING "Sanitizers for the programs and tests, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
# -O3 takes longer to compile, for code that mostly follows pointers.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
enable_testing()

set(warnings -Wall -Wextra -Wpedantic -Wconversion -Wshadow $<$<BOOL:${HOPLITE_WERROR}>:-Werror>)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
if(HOPLITE_SANITIZE)
  add_compile_options(-fsanitize=${HOPLITE_SANITIZE} -fno-sanitize-recover=all -g1)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${HOPLITE_SANITIZE})
endif()

# Says why a part is left out, now and in every test run.
function(hoplite_skip part reason)
  message(STATUS "Skipping ${part}: ${reason}")
  string(MAKE_C_IDENTIFIER "${part}" name)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

function(hoplite_add_part folder)
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endfunction()

if(TARGET hoplite::cuda)
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE gpus ERROR_QUIET)
    set(CMAKE_CUDA_ARCHITECTURES 90)
    if(gpus MATCHES "^([0-9]+)\\.([0-9])")
      set(CMAKE_CUDA_ARCHITECTURES ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    endif()
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit QUIET)
endif()

# The operator table takes long to compile, so every program and test shares one object.
add_library(hoplite_ops STATIC EXCLUDE_FROM_ALL tests/support/ops.cpp)
target_include_directories(hoplite_ops PUBLIC tests)
target_link_libraries(hoplite_ops PUBLIC hoplite::hoplite)
