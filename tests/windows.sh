# Sourced by ./run: builds for Windows with MinGW, and runs the tests under Wine.

windows=$build/windows
windows_prefix=$windows/prefix
windows_packages=(g++-mingw-w64-x86-64-posix wine wine64 googletest libclblast-dev)
mingw=x86_64-w64-mingw32

# The libraries that are only headers serve any system. fmt is used as one of them.
copy_headers() {
  mkdir -p "$windows_prefix"/{include,lib,share/cmake/fmt}
  cp -rpu /usr/include/{CL,CLI,fmt,nlohmann,clblast*.h} "$windows_prefix/include"
  cp -rpu /usr/share/cmake/{CLI11,nlohmann_json} "$windows_prefix/share/cmake"
  cp -pu "$root/cmake/fmt-header-only.cmake" "$windows_prefix/share/cmake/fmt/fmt-config.cmake"
}

# It names every function in OpenCL's header, and Windows finds them in OpenCL.dll.
make_opencl_import_library() {
  local names=$windows_prefix/lib/OpenCL.def
  {
    echo EXPORTS
    grep -oE '^cl[A-Z][A-Za-z0-9]+' /usr/include/CL/cl.h | sort -u
  } >"$names"
  $mingw-dlltool --input-def "$names" --dllname OpenCL.dll \
    --output-lib "$windows_prefix/lib/libOpenCL.dll.a"
}

build_googletest() {
  local folder=$windows/googletest
  cmake -S /usr/src/googletest -B "$folder" -G Ninja --toolchain "$root/cmake/mingw.cmake" \
    -DBUILD_GMOCK=OFF -DCMAKE_INSTALL_PREFIX="$windows_prefix" >&2
  cmake --build "$folder" --target install >&2
}

configure_for_windows() {
  copy_headers
  [[ -f $windows_prefix/lib/libOpenCL.dll.a ]] || make_opencl_import_library
  [[ -f $windows_prefix/lib/libgtest.a ]] || build_googletest
  configure "$windows" --toolchain "$root/cmake/mingw.cmake" -DCMAKE_PREFIX_PATH="$windows_prefix" \
    -DCMAKE_CXX_FLAGS_RELEASE="-O1 -DNDEBUG" -DTILEWRIGHT_UNITE_FOLDERS=ON -DTILEWRIGHT_EXAMPLES=OFF
  local runtime
  for runtime in libstdc++-6 libgcc_s_seh-1 libwinpthread-1; do
    cp -pu "$($mingw-g++-posix -print-file-name=$runtime.dll)" "$windows"
  done
}

run_windows_tests() {
  install_packages "${library_packages[@]}" "${device_packages[@]}" "${tuner_packages[@]}" \
    "${windows_packages[@]}"
  configure_for_windows
  cmake --build "$windows" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}" >&2
  # Wine names files in the locale's encoding. It needs no .NET, browser or debugger here.
  export WINEPREFIX=$windows/wine LC_ALL=C.UTF-8 WINEDEBUG=-all
  export WINEDLLOVERRIDES='mscoree,mshtml,winedbg.exe=' POCL_CACHE_DIR=$windows/pocl
  # Wine's own processes would otherwise start within a test, and hold its output open.
  mkdir -p "$WINEPREFIX"
  wineserver --kill || true
  wineserver --persistent
  trap 'wineserver --kill' EXIT
  wineboot --init >&2
  ctest --test-dir "$windows" --output-on-failure --no-tests=error -j2
}
