find_package(Threads REQUIRED)
add_library(jit STATIC arena.cpp compiler.cpp host_device.cpp machine.cpp machine_data.cpp operators.cpp plan.cpp)
target_include_directories(jit PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(jit PUBLIC hoplite::compiled Threads::Threads)
# A tensor's integers wrap around.
set_source_files_properties(host_device.cpp PROPERTIES COMPILE_OPTIONS -fwrapv)

if(TARGET hoplite::cuda AND TARGET CUDA::nvrtc AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.8)
  target_sources(jit PRIVATE cuda_code.cpp cuda_device.cu)
  target_link_libraries(jit PRIVATE hoplite::cuda CUDA::nvrtc)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
  target_compile_definitions(jit PUBLIC JIT_WITH_CUDA
                             PRIVATE JIT_HOPLITE_HEADERS="${PROJECT_SOURCE_DIR}/include" JIT_CUDA_HEADERS="${cuda_headers}")
else()
  hoplite_skip("the cuda backend of examples/jit" "it needs nvcc and NVRTC 12.8 or later")
endif()

add_executable(hoplite-jit main.cpp)
target_link_libraries(hoplite-jit PRIVATE jit)
target_include_directories(hoplite-jit SYSTEM PRIVATE ${HOPLITE_CLI11_DIR})
# It only parses options and prints.
target_compile_options(hoplite-jit PRIVATE -O0)
add_test(NAME example_jit COMMAND hoplite-jit ${CMAKE_CURRENT_SOURCE_DIR}/gated_scan.fx --symbol s0 5 --no-cache)
