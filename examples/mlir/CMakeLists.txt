find_path(HOPLITE_MLIR_DIR mlir/Tools/Plugins/PassPlugin.h PATHS /usr/lib/llvm-19/include)
if(NOT HOPLITE_MLIR_DIR)
  message(STATUS "Skipping examples/mlir: it needs libmlir-19-dev and llvm-19-dev")
  return()
endif()

# A plugin links no MLIR library, as mlir-opt exports the symbols. It must be built as MLIR was, without assertions.
function(hoplite_mlir_plugin name)
  add_library(${name} MODULE EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE ${HOPLITE_MLIR_DIR})
  target_compile_definitions(${name} PRIVATE NDEBUG)
  target_compile_features(${name} PRIVATE cxx_std_20)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

hoplite_mlir_plugin(hoplite-mlir pass.cpp)
target_link_libraries(hoplite-mlir PRIVATE hoplite::compiled)
