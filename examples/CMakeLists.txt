add_executable(hoplite-opt opt/arena.cpp opt/caching.cpp opt/files.cpp opt/main.cpp opt/pipeline.cpp opt/options.cpp)
# It only parses the command line.
set_source_files_properties(opt/options.cpp PROPERTIES COMPILE_OPTIONS -O0)
# hoplite::compiled would do, but has three more units to build.
target_link_libraries(hoplite-opt PRIVATE hoplite-compiled-parts)
find_path(HOPLITE_CLI11_DIR CLI/CLI.hpp REQUIRED)
target_include_directories(hoplite-opt SYSTEM PRIVATE ${HOPLITE_CLI11_DIR})
if(TARGET hoplite::redis)
  target_link_libraries(hoplite-opt PRIVATE hoplite::redis)
  target_compile_definitions(hoplite-opt PRIVATE HOPLITE_WITH_REDIS)
else()
  message(STATUS "hoplite-opt is built without its Redis store: it needs hiredis")
endif()

# The other examples build with the tests, or by name.
if(NOT HOPLITE_BUILD_TESTS)
  set(by_name EXCLUDE_FROM_ALL)
endif()

file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  cmake_path(GET source STEM name)
  add_executable(${name} ${by_name} ${source})
  target_link_libraries(${name} PRIVATE hoplite::compiled)
  # Their graphs are tiny, so optimizing would only lengthen the build.
  target_compile_options(${name} PRIVATE -O0)
  add_test(NAME example_${name} COMMAND ${name})
endforeach()

foreach(folder IN ITEMS jit kv_cache onnx pack)
  add_subdirectory(${folder} ${by_name})
endforeach()
add_subdirectory(mlir)
