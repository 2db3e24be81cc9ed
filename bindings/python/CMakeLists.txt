find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT nanobind_DIR)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(nanobind 3 CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "TILEWRIGHT_PYTHON needs nanobind 3: ${Python_EXECUTABLE} -m pip install nanobind")
endif()

file(GLOB binding_sources CONFIGURE_DEPENDS src/*.cpp)
option(TILEWRIGHT_STABLE_ABI "Build one extension for every Python, which needs nanobind-backend" OFF)
if(TILEWRIGHT_STABLE_ABI OR SKBUILD_SABI_VERSION)
  # The package is spelled with an underscore, since clang-tidy takes its hyphen for a subtraction.
  set(backend BACKEND_MODULE nanobind_backend BACKEND_PYPI nanobind_backend)
endif()
nanobind_add_module(tilewright_python NB_SUPPRESS_WARNINGS ${backend} ${binding_sources})
target_link_libraries(tilewright_python PRIVATE tilewright fmt::fmt ${CMAKE_DL_LIBS})
target_compile_definitions(tilewright_python PRIVATE TILEWRIGHT_VERSION="${PROJECT_VERSION}")

# The build folder holds a package that can be imported: PYTHONPATH=build/python.
set(package "${PROJECT_BINARY_DIR}/python/tilewright")
set_target_properties(tilewright_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}")
file(GLOB_RECURSE package_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/tilewright"
  tilewright/*.py tilewright/*.pyi tilewright/py.typed)
foreach(name IN LISTS package_files)
  get_filename_component(folder "${package}/${name}" DIRECTORY)
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/tilewright/${name}" "${package}/${name}"
    SYMBOLIC COPY_ON_ERROR)
endforeach()

if(SKBUILD)
  install(TARGETS tilewright_python LIBRARY DESTINATION tilewright)
  install(FILES ${TILEWRIGHT_NOTICES} DESTINATION tilewright)
  if(TARGET tune)
    install(TARGETS tune RUNTIME DESTINATION "${SKBUILD_SCRIPTS_DIR}")
  endif()
endif()
