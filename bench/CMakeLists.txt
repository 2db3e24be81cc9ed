file(GLOB bench_sources CONFIGURE_DEPENDS main.cpp harness/*.cpp suites/*.cpp)
add_executable(tilewright-bench ${bench_sources}
  peers/copy_kernel.cpp peers/peers.cpp peers/raw_kernel.cpp
  peers/shared_object.cpp peers/standard_scan.cpp peers/tilewright.cpp)
set_source_files_properties(peers/standard_scan.cpp PROPERTIES
  COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
target_include_directories(tilewright-bench PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(tilewright-bench PRIVATE tilewright tilewright_internals ${CMAKE_DL_LIBS})
tilewright_precompile(tilewright-bench)
tilewright_unite_folders(tilewright-bench)
# A copy of the program finds a copy of the library that lies beside it.
set_target_properties(tilewright-bench PROPERTIES BUILD_RPATH "$ORIGIN")

file(READ shapes.csv shapes_csv)
file(READ peers/kernels.cl kernels_cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS shapes.csv peers/kernels.cl)
configure_file(embedded.h.in bench/embedded.h @ONLY)

# Peers are compiled against their headers but loaded at run time, so that the program also starts
# where they are missing. TILEWRIGHT_<PEER> is the path at which the build saw the peer.
function(add_peer name headers library)
  string(TOLOWER ${name} file)
  string(TOUPPER ${name} macro)
  if(headers AND library)
    message(STATUS "Benchmark: with ${name}")
    target_sources(tilewright-bench PRIVATE peers/${file}.cpp ${ARGN})
    target_include_directories(tilewright-bench SYSTEM PRIVATE ${headers})
    target_compile_definitions(tilewright-bench PRIVATE "TILEWRIGHT_${macro}=\"${library}\"")
  else()
    message(STATUS "Benchmark: without ${name}, which was not found")
  endif()
endfunction()

find_package(CUDAToolkit QUIET)
add_peer(cuBLAS "${CUDAToolkit_INCLUDE_DIRS}" "${CUDA_cublas_LIBRARY}"
         peers/cub.cpp peers/cublas_lt.cpp peers/cuda.cpp)

option(TILEWRIGHT_BENCH_CUB "Build the module that lets the benchmark time CUB" OFF)
if(TILEWRIGHT_BENCH_CUB AND CUDAToolkit_NVCC_EXECUTABLE)
  set(cub_module "${PROJECT_BINARY_DIR}/libtilewright_bench_cub.so")
  # Machine code for Hopper; other cards from Ampere on compile the PTX when they load it.
  add_custom_command(OUTPUT "${cub_module}"
    COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -O3 -std=c++17 --shared -Xcompiler -fPIC
            -cudart static "-gencode=arch=compute_90,code=[sm_90,compute_90]"
            -gencode=arch=compute_80,code=compute_80
            -o "${cub_module}" "${CMAKE_CURRENT_SOURCE_DIR}/peers/cub_module.cu"
    DEPENDS peers/cub_module.cu peers/cub_module.hpp VERBATIM)
  add_custom_target(tilewright_bench_cub DEPENDS "${cub_module}")
  add_dependencies(tilewright-bench tilewright_bench_cub)
elseif(TILEWRIGHT_BENCH_CUB)
  message(STATUS "Benchmark: without CUB, since nvcc was not found")
endif()

# For array_bench.py.
add_library(tilewright_bench_sort MODULE peers/sort_module.cpp)
set_target_properties(tilewright_bench_sort PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(tilewright-bench tilewright_bench_sort)

find_path(CLBLAST_HEADERS clblast_c.h)
find_library(CLBLAST_LIBRARY clblast)
add_peer(CLBlast "${CLBLAST_HEADERS}" "${CLBLAST_LIBRARY}")

find_path(OPENBLAS_HEADERS openblas_config.h PATH_SUFFIXES openblas-pthread openblas)
find_library(OPENBLAS_LIBRARY openblas)
add_peer(OpenBLAS "${OPENBLAS_HEADERS}" "${OPENBLAS_LIBRARY}")

if(TARGET tilewright_clblast)
  add_dependencies(tilewright-bench tilewright_clblast)
endif()

if(TILEWRIGHT_TESTS)
  # Every library's results, in every layout, must pass the benchmark's own checks.
  add_test(NAME bench.small_shapes
           COMMAND tilewright-bench gemm attention gemv vector epilogue accuracy scan clblast latency
                   --shapes "${CMAKE_CURRENT_SOURCE_DIR}/small_shapes.csv" --elements 100003
                   --suite cpu --peers OpenBLAS,std --rounds 1)
  # A GPU's method, with its blocker and its copies of the operands, runs on any device.
  add_test(NAME bench.device_time
           COMMAND tilewright-bench gemm layers attention vector epilogue
                   --shapes "${CMAKE_CURRENT_SOURCE_DIR}/small_shapes.csv"
                   --suite gpu --peers none --rounds 1)
  add_test(NAME bench.lost_output
           COMMAND sh -c "\"$0\" latency > /dev/full; echo exit $?" $<TARGET_FILE:tilewright-bench>)
  set_tests_properties(bench.lost_output PROPERTIES PASS_REGULAR_EXPRESSION "No space left.*exit 1")
  if(TARGET tilewright_clblast AND CLBLAST_LIBRARY)
    set_tests_properties(bench.small_shapes PROPERTIES FAIL_REGULAR_EXPRESSION "without drop-in")
  endif()
endif()

if(TARGET tilewright_tuner)
  target_sources(tilewright-bench PRIVATE suites/tuner/unseen_sizes.cpp)
  target_link_libraries(tilewright-bench PRIVATE tilewright_tuner)
  set_source_files_properties(suites/choice.cpp PROPERTIES COMPILE_DEFINITIONS TILEWRIGHT_WITH_TUNER)
  add_subdirectory(search)
endif()
