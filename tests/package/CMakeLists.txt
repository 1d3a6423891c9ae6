# A project that uses hoplite in each of the ways that CMake offers. tests/package/run builds it outside the checkout.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES CXX)

if(WAY STREQUAL package)
  find_package(hoplite 0.1 REQUIRED OPTIONAL_COMPONENTS cuda redis)
elseif(WAY STREQUAL git)
  include(FetchContent)
  FetchContent_Declare(hoplite GIT_REPOSITORY ${HOPLITE_URL} GIT_TAG ${HOPLITE_COMMIT})
  FetchContent_MakeAvailable(hoplite)
else()
  add_subdirectory(${HOPLITE_URL} hoplite)
endif()

add_executable(host main.cpp)
target_link_libraries(host PRIVATE hoplite::hoplite)

add_executable(quick_host quick.cpp)
target_link_libraries(quick_host PRIVATE hoplite::compiled)

if(TARGET hoplite::redis)
  add_executable(redis_host redis.cpp)
  target_link_libraries(redis_host PRIVATE hoplite::redis)
endif()

get_target_property(options hoplite::hoplite INTERFACE_COMPILE_OPTIONS)
if(options OR CMAKE_BUILD_TYPE OR CMAKE_CXX_FLAGS OR CMAKE_CXX_STANDARD OR CMAKE_CUDA_COMPILER_LOADED)
  message(FATAL_ERROR "hoplite changed the host's flags")
endif()
if(TARGET hoplite-opt OR TARGET hoplite_catch)
  message(FATAL_ERROR "hoplite added its programs or tests to the host's build")
endif()
