# Built by tests/mlir/run.
hoplite_mlir_plugin(toy-dialect toy_dialect.cpp)
target_compile_options(toy-dialect PRIVATE -O0)
