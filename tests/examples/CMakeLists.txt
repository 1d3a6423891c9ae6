# Tests of the larger examples, which link their libraries.
function(hoplite_example_test name library)
  hoplite_test_program(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE ${library})
  file(APPEND ${PROJECT_BINARY_DIR}/tests/units.txt "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp\n")
endfunction()

hoplite_example_test(jit_test jit)
add_test(NAME jit_eager COMMAND jit_test "~[gpu]")
add_test(NAME jit_cuda COMMAND jit_test "[both],[gpu]")
set_tests_properties(jit_cuda PROPERTIES ENVIRONMENT JIT_BACKEND=cuda SKIP_RETURN_CODE 77)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME pack_cli COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_pack.py $<TARGET_FILE:pack>)

if(TARGET onnx_host)
  hoplite_example_test(onnx_test onnx_host)
  add_test(NAME onnx_adapter COMMAND onnx_test "~[models]")

  find_path(HOPLITE_ONNX_MODELS node/test_scatternd/model.onnx PATHS /usr/share/libonnx-testdata/data)
  if(HOPLITE_ONNX_MODELS)
    add_test(NAME onnx_models COMMAND onnx_test "[models]")
    set_tests_properties(onnx_models PROPERTIES ENVIRONMENT HOPLITE_ONNX_MODELS=${HOPLITE_ONNX_MODELS})
    add_test(NAME example_onnx COMMAND hoplite-onnx ${HOPLITE_ONNX_MODELS}/node/test_scatternd/model.onnx --donate data)
    set_tests_properties(example_onnx PROPERTIES PASS_REGULAR_EXPRESSION "ScatterND y: reuses data")
  else()
    hoplite_skip("ONNX's test models" "they are in libonnx-testdata")
  endif()
endif()
