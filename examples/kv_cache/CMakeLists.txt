add_executable(kv_cache main.cpp)
target_link_libraries(kv_cache PRIVATE jit)

add_test(NAME example_kv_cache_eager COMMAND kv_cache eager 64)
add_test(NAME example_kv_cache COMMAND kv_cache)
set_tests_properties(example_kv_cache PROPERTIES SKIP_RETURN_CODE 77)
