# It needs no graph, so the headers alone do.
add_executable(pack main.cpp table.cpp)
target_link_libraries(pack PRIVATE hoplite::hoplite)
target_include_directories(pack SYSTEM PRIVATE ${HOPLITE_CLI11_DIR})
