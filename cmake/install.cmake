# Installs the library, its headers, `tune`, and the files for find_package and pkg-config.
# All paths are relative to each other, so an installed tree can be moved.

# A Python wheel has a layout of its own.
if(SKBUILD)
  return()
endif()

include(CMakePackageConfigHelpers)

install(TARGETS tilewright EXPORT tilewright-targets)
install(DIRECTORY include/tilewright TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

if(TARGET tilewright_clblast)
  set_property(TARGET tilewright_clblast APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  install(TARGETS tilewright_clblast EXPORT tilewright-targets)
endif()

if(TARGET tune)
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  if(APPLE)
    set_property(TARGET tune APPEND PROPERTY INSTALL_RPATH "@loader_path/${bin_to_lib}")
  else()
    set_property(TARGET tune APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  endif()
  install(TARGETS tune)
endif()

# find_package
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/tilewright")
set(staging "${PROJECT_BINARY_DIR}/package")
configure_package_config_file(cmake/tilewright-config.cmake.in "${staging}/tilewright-config.cmake"
  INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file("${staging}/tilewright-config-version.cmake"
  COMPATIBILITY SameMinorVersion)
install(EXPORT tilewright-targets NAMESPACE tilewright:: DESTINATION "${package_folder}")
install(FILES "${staging}/tilewright-config.cmake" "${staging}/tilewright-config-version.cmake"
  DESTINATION "${package_folder}")

# pkg-config. Only a static library leaves its dependencies for the user to link.
file(RELATIVE_PATH pc_to_include
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_requires "")
set(pc_libraries "-ltilewright")
if(NOT TILEWRIGHT_SHARED)
  set(pc_requires "OpenCL fmt")
  string(APPEND pc_libraries " -pthread")
  if(WIN32)
    string(APPEND pc_libraries " -lntdll")
  elseif(CMAKE_DL_LIBS)
    string(APPEND pc_libraries " -l${CMAKE_DL_LIBS}")
  endif()
endif()
configure_file(cmake/tilewright.pc.in "${staging}/tilewright.pc" @ONLY)
install(FILES "${staging}/tilewright.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(TILEWRIGHT_TESTS AND NOT WIN32)
  find_package(PkgConfig QUIET)
  if(NOT PKG_CONFIG_FOUND)
    message(STATUS "pkg-config not found: the install test checks find_package only")
  endif()
  configure_file(cmake/install_test.cmake.in "${staging}/install_test.cmake" @ONLY)
  enable_testing()
  add_test(NAME install COMMAND "${CMAKE_COMMAND}" -P "${staging}/install_test.cmake")
endif()
