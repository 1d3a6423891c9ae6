# The native parts of the Python package. pip runs this: see pyproject.toml.
cmake_minimum_required(VERSION 3.21)
project(hoplite_torch LANGUAGES CXX)

# -O3 takes longer to compile, for code that mostly follows pointers.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
set(HOPLITE_BUILD_EXAMPLES ON)
set(HOPLITE_WITH_CUDA OFF)
add_subdirectory(../.. hoplite EXCLUDE_FROM_ALL)
set_target_properties(hoplite-opt PROPERTIES EXCLUDE_FROM_ALL OFF)

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
nanobind_add_module(_native native/module.cpp)
target_link_libraries(_native PRIVATE hoplite-compiled-parts)

install(TARGETS _native LIBRARY DESTINATION hoplite_torch)
install(TARGETS hoplite-opt RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
# For `hoplite_backend`, in an environment that is not on the PATH.
install(TARGETS hoplite-opt RUNTIME DESTINATION hoplite_torch/bin)
