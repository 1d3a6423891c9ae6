# A project that asks for release 0.2. Later releases must configure it unchanged.
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES CXX)

find_package(hoplite 0.2 REQUIRED OPTIONAL_COMPONENTS cuda redis)

# Generating fails if a linked target is missing.
file(WRITE ${PROJECT_BINARY_DIR}/main.cpp "int main() {}\n")
add_executable(host ${PROJECT_BINARY_DIR}/main.cpp)
target_link_libraries(host PRIVATE hoplite::hoplite hoplite::compiled)
