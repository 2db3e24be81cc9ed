find_package(Boost 1.65 QUIET COMPONENTS program_options)
if(NOT Boost_FOUND)
  message(STATUS "tune is not built: Boost.Program_options was not found")
  return()
endif()

# All but main, so that the tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(tilewright_tuner STATIC ${sources})
target_link_libraries(tilewright_tuner PUBLIC tilewright tilewright_internals Boost::program_options)

file(READ ceilings.cl ceilings_cl)
file(READ crew/gpu_clock.cl gpu_clock_cl)
file(READ report/page.css report_css)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ceilings.cl crew/gpu_clock.cl report/page.css)
configure_file(embedded.h.in tuner/embedded.h @ONLY)
target_include_directories(tilewright_tuner PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# A wheel must not depend on the MPI of the machine that built it.
if(SKBUILD)
  set(mpi_default OFF)
else()
  set(mpi_default ON)
endif()
option(TILEWRIGHT_MPI "Let tune share a search among MPI ranks, if MPI is found" ${mpi_default})
if(TILEWRIGHT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
if(TILEWRIGHT_MPI AND MPI_CXX_FOUND)
  target_link_libraries(tilewright_tuner PRIVATE MPI::MPI_CXX)
  set_source_files_properties(crew/cluster.cpp PROPERTIES COMPILE_DEFINITIONS TILEWRIGHT_MPI)
  set_property(TARGET tilewright_tuner PROPERTY MPI_LAUNCHER "${MPIEXEC_EXECUTABLE}")
  message(STATUS "tune: with MPI")
else()
  message(STATUS "tune: without MPI, which was not found or is switched off")
endif()

add_executable(tune main.cpp)
target_link_libraries(tune PRIVATE tilewright_tuner)
# A copy on another machine finds the library beside it.
set_target_properties(tune PROPERTIES BUILD_RPATH "$ORIGIN")
