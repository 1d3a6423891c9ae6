# find_package(hoplite [COMPONENTS cuda redis]) gives hoplite::hoplite, and a target for each component asked for.
include(${CMAKE_CURRENT_LIST_DIR}/hoplite-dependencies.cmake)

if(NOT TARGET hoplite::hoplite)
  include(${CMAKE_CURRENT_LIST_DIR}/hoplite-targets.cmake)
endif()
hoplite_add_dependencies(hoplite::hoplite hoplite_NOT_FOUND_MESSAGE)

foreach(hoplite_component IN LISTS hoplite_FIND_COMPONENTS)
  if(COMMAND hoplite_define_${hoplite_component})
    cmake_language(CALL hoplite_define_${hoplite_component})
  endif()
  if(TARGET hoplite::${hoplite_component})
    set(hoplite_${hoplite_component}_FOUND TRUE)
  elseif(hoplite_FIND_REQUIRED_${hoplite_component})
    set(hoplite_NOT_FOUND_MESSAGE "No component ${hoplite_component}: cuda needs the CUDA toolkit, and redis hiredis.")
  endif()
endforeach()
unset(hoplite_component)

if(hoplite_NOT_FOUND_MESSAGE)
  set(hoplite_FOUND FALSE)
endif()
