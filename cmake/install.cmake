# The installed package: headers, CMake files and, if it was built, hoplite-opt.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/hoplite)
install(DIRECTORY include/hoplite TYPE INCLUDE)
install(TARGETS hoplite EXPORT hoplite-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hoplite-targets NAMESPACE hoplite:: DESTINATION ${package_folder})
write_basic_package_version_file(hoplite-config-version.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(FILES cmake/hoplite-config.cmake cmake/hoplite-dependencies.cmake
              ${PROJECT_BINARY_DIR}/hoplite-config-version.cmake DESTINATION ${package_folder})
if(TARGET hoplite-opt)
  install(TARGETS hoplite-opt)
endif()

if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY docs/ TYPE DOC OPTIONAL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "^${PROJECT_SOURCE_DIR}/build")
  include(CPack)
endif()
