# Finds what hoplite's headers include. The source tree and the installed package both use this file, so a package
# holds no path of the machine that made it.

# Adds the header-only dependencies to `target`. Sets `problem` to a message if a required one is missing.
function(hoplite_add_dependencies target problem)
  # A host that has chosen its Boost must not get a second one.
  if(TARGET Boost::headers)
    set(links Boost::headers)
  else()
    find_path(HOPLITE_BOOST_DIR boost/graph/graph_traits.hpp
              HINTS ${Boost_INCLUDE_DIRS} ${Boost_ROOT} ${BOOST_ROOT} ENV BOOST_ROOT PATH_SUFFIXES include)
    set(folders HOPLITE_BOOST_DIR)
  endif()
  find_path(HOPLITE_XXHASH_DIR xxhash.h)
  list(APPEND folders HOPLITE_XXHASH_DIR)
  set(${problem} "" PARENT_SCOPE)
  foreach(folder IN LISTS folders)
    if(NOT ${folder})
      set(${problem} "hoplite needs the headers of Boost and xxHash (Debian: libboost-dev, libxxhash-dev). Install \
them, or set ${folder}." PARENT_SCOPE)
      return()
    endif()
  endforeach()

  # Only text/, config/ and cache/ include these two.
  find_path(HOPLITE_RANGE_V3_DIR range/v3/version.hpp)
  find_path(HOPLITE_JSON_DIR nlohmann/json.hpp)
  foreach(folder IN LISTS folders ITEMS HOPLITE_RANGE_V3_DIR HOPLITE_JSON_DIR)
    if(${folder})
      target_include_directories(${target} SYSTEM INTERFACE $<BUILD_INTERFACE:${${folder}}>)
    endif()
  endforeach()

  find_package(Threads QUIET)
  if(Threads_FOUND)
    list(APPEND links Threads::Threads)
  endif()
  foreach(link IN LISTS links)
    target_link_libraries(${target} INTERFACE $<BUILD_INTERFACE:${link}>)
  endforeach()
endfunction()

# Defines hoplite::cuda, if there is a CUDA toolkit.
function(hoplite_define_cuda)
  find_package(CUDAToolkit 12 QUIET)
  if(NOT CUDAToolkit_FOUND OR TARGET hoplite::cuda)
    return()
  endif()
  add_library(hoplite::cuda INTERFACE IMPORTED ${ARGN})
  target_link_libraries(hoplite::cuda INTERFACE hoplite::hoplite CUDA::toolkit)
  # CMake knows nvcc's C++20 flag only from 3.25.2 on, and only once the language is enabled.
  if(CMAKE_CUDA_COMPILER_LOADED AND CMAKE_VERSION VERSION_GREATER_EQUAL 3.25.2)
    target_compile_features(hoplite::cuda INTERFACE cuda_std_20)
  else()
    target_compile_options(hoplite::cuda INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  endif()
endfunction()

# Defines hoplite::redis, if there is hiredis.
function(hoplite_define_redis)
  find_path(HOPLITE_HIREDIS_DIR hiredis/hiredis.h)
  find_library(HOPLITE_HIREDIS_LIBRARY hiredis)
  if(NOT HOPLITE_HIREDIS_DIR OR NOT HOPLITE_HIREDIS_LIBRARY OR TARGET hoplite::redis)
    return()
  endif()
  add_library(hoplite::redis INTERFACE IMPORTED ${ARGN})
  target_include_directories(hoplite::redis INTERFACE ${HOPLITE_HIREDIS_DIR})
  target_link_libraries(hoplite::redis INTERFACE hoplite::hoplite ${HOPLITE_HIREDIS_LIBRARY})
endfunction()
