add_executable(cuda_kernels_test kernels_test.cu)
target_include_directories(cuda_kernels_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(cuda_kernels_test PRIVATE hoplite::cuda hoplite_catch)
# The references loop over billions of elements, which takes minutes unoptimized.
target_compile_options(cuda_kernels_test PRIVATE -Xcompiler=-O1)

add_test(NAME cuda_arguments COMMAND cuda_kernels_test "[host]")
add_test(NAME cuda_kernels COMMAND cuda_kernels_test "~[host]~[large]")
add_test(NAME cuda_kernels_large COMMAND cuda_kernels_test "[large]")
set_tests_properties(cuda_kernels cuda_kernels_large PROPERTIES SKIP_RETURN_CODE 77)
