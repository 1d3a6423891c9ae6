set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

find_package(Catch2 REQUIRED)
add_library(hoplite_catch STATIC support/catch_main.cpp)
target_include_directories(hoplite_catch PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hoplite_catch PUBLIC $<IF:$<VERSION_LESS:${Catch2_VERSION},3>,Catch2::Catch2,Catch2::Catch2WithMain>)
target_compile_definitions(hoplite_catch PUBLIC HOPLITE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_compile_features(hoplite_catch PUBLIC cxx_std_20)
# Compiling takes far longer than running, so tests aren't optimized. They keep their assertions in any build type.
set(test_options -O0 -UNDEBUG)
target_compile_options(hoplite_catch PRIVATE ${test_options})

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/catch_main\\.cpp$")
add_library(hoplite_test_support STATIC ${sources})
target_link_libraries(hoplite_test_support PUBLIC hoplite_catch hoplite::compiled)
target_compile_options(hoplite_test_support PRIVATE ${test_options})

# hoplite_test_program(NAME [EXCLUDE_FROM_ALL] FILE...) compiles the files as one unit.
function(hoplite_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 "" EXCLUDE_FROM_ALL "" "")
  set(unit ${_UNPARSED_ARGUMENTS})
  if(unit MATCHES ";")
    list(TRANSFORM unit REPLACE "^.+$" "#include \"\\0\"  // NOLINT(bugprone-suspicious-include)\n")
    list(JOIN unit "" code)
    set(unit ${CMAKE_CURRENT_BINARY_DIR}/units/${name}.cpp)
    file(CONFIGURE OUTPUT ${unit} CONTENT "${code}")
  endif()
  add_executable(${name} ${unit})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${_EXCLUDE_FROM_ALL})
  target_link_libraries(${name} PRIVATE hoplite_test_support $<TARGET_NAME_IF_EXISTS:hoplite::redis>)
  target_compile_options(${name} PRIVATE ${test_options})
  target_compile_definitions(${name} PRIVATE HOPLITE_OPT="$<TARGET_FILE:hoplite-opt>")
endfunction()

# hoplite_test(NAME FILE...) is such a program that ctest runs. The linter reads the units from units.txt.
add_custom_target(thread_sanitized)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/units.txt "")
function(hoplite_test name)
  hoplite_test_program(${name} ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  get_target_property(unit ${name} SOURCES)
  cmake_path(ABSOLUTE_PATH unit)
  file(APPEND ${CMAKE_CURRENT_BINARY_DIR}/units.txt "${unit}\n")
  set(threaded)
  foreach(file IN LISTS ARGN)
    file(STRINGS ${file} thread_lines REGEX "std::(j?thread|async)|store_contract")
    if(thread_lines)
      list(APPEND threaded ${file})
    endif()
  endforeach()
  if(threaded AND NOT HOPLITE_SANITIZE)
    # All that threads share is in cache/ and config/, which are compiled into the unit itself.
    hoplite_test_program(${name}_tsan EXCLUDE_FROM_ALL ${threaded})
    target_compile_options(${name}_tsan PRIVATE -fsanitize=thread -g1)
    target_link_options(${name}_tsan PRIVATE -fsanitize=thread)
    add_dependencies(thread_sanitized ${name}_tsan)
  endif()
endfunction()

# Every unit pays for Catch2 and the headers again, so the test files of these folders compile as one. Their helpers
# need names or namespaces of their own. Each folder is a program too, built only by name: passes_verify_test.
function(hoplite_join_tests name)
  set(joined)
  foreach(folder IN LISTS ARGN)
    set(files ${ungrouped})
    list(FILTER files INCLUDE REGEX "^${folder}/[^/]*$")
    list(APPEND joined ${files})
    string(MAKE_C_IDENTIFIER ${folder}_test alone)
    if(NOT alone STREQUAL name)
      hoplite_test_program(${alone} EXCLUDE_FROM_ALL ${files})
    endif()
  endforeach()
  hoplite_test(${name} ${joined})
  list(REMOVE_ITEM ungrouped ${joined})
  set(ungrouped ${ungrouped} PARENT_SCOPE)
endfunction()

file(GLOB ungrouped CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*_test.cpp */*/*_test.cpp)
hoplite_join_tests(passes_test passes/cache_key passes/functionalize passes/partition passes/plan_memory
                   passes/reinplace passes/update_meta passes/verify)
hoplite_join_tests(cache_test cache)
hoplite_join_tests(core_test shape ops ir dialects config)
hoplite_join_tests(text_test text)
hoplite_join_tests(analysis_test analysis)

# Its one unit takes long, so it starts before the examples'.
if(TARGET hoplite::cuda AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.2)
  add_subdirectory(cuda)
else()
  hoplite_skip(tests/cuda "it needs nvcc 12.2 or later")
endif()

# The releases' programs only pin the public surface, which takes no sanitizer.
if(HOPLITE_SANITIZE)
  list(FILTER ungrouped EXCLUDE REGEX "^release/")
endif()
list(FILTER ungrouped EXCLUDE REGEX "^examples/")
add_subdirectory(examples)

# Any other test file is a program of its own, named after its path.
find_program(HOPLITE_REDIS_SERVER redis-server)
foreach(file IN LISTS ungrouped)
  string(REGEX REPLACE "\\.cpp$" "" name ${file})
  string(MAKE_C_IDENTIFIER ${name} name)
  if(name MATCHES "redis" AND NOT (TARGET hoplite::redis AND HOPLITE_REDIS_SERVER))
    hoplite_skip(${name} "it needs hiredis and redis-server")
  else()
    hoplite_test(${name} ${file})
  endif()
endforeach()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME structure COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/structure/check_structure.py)
add_test(NAME opt_cli COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/opt/check_cli.py $<TARGET_FILE:hoplite-opt>)
set(folders "$<TARGET_PROPERTY:hoplite,INTERFACE_INCLUDE_DIRECTORIES>")
add_test(NAME compile_fail
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compile_fail/check_messages.py ${CMAKE_CXX_COMPILER}
                 "-I$<JOIN:$<FILTER:${folders},EXCLUDE,^(/usr/include)?$>,;-I>"
         COMMAND_EXPAND_LISTS)
set_tests_properties(structure compile_fail PROPERTIES LABELS source)

hoplite_add_part(bench)
if(TARGET hoplite-mlir)
  add_subdirectory(mlir)
endif()

# Built by tests/torch/run.
add_executable(rule_driver EXCLUDE_FROM_ALL torch/rule_driver.cpp)
target_include_directories(rule_driver PRIVATE .)
target_link_libraries(rule_driver PRIVATE hoplite::compiled)
target_compile_options(rule_driver PRIVATE ${test_options})
