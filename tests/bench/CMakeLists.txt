# Built only on request, and always optimized: tests/bench/run builds what it needs.
foreach(name IN ITEMS pass_times disk_lookup copy_gap arenas)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(${name} PRIVATE hoplite::compiled)
  target_include_directories(${name} PRIVATE ..)
  target_compile_options(${name} PRIVATE -O3 -DNDEBUG)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endforeach()
