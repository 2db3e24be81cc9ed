# Installs further OpenCL drivers under build/drivers, where no other program finds them. `run`
# sources this file, and gives it $build and the functions that install packages.

drivers=$build/drivers

# unpack PACKAGE FOLDER. Installing a driver's package would register it for the whole system.
unpack() {
  [[ -d $2/usr ]] && return
  apt_get update
  mkdir -p "$2"
  (cd "$2" && apt-get download "$1" >&2)
  dpkg-deb --extract "$2"/*.deb "$2"
  rm "$2"/*.deb
}

# from_conda_forge PACKAGE FOLDER
from_conda_forge() {
  [[ -d $2/etc/OpenCL/vendors ]] && return
  if ! have micromamba; then
    echo "run: this driver is the package $1 from conda-forge, and installing it needs" \
      "micromamba on the PATH. --driver rusticl needs only Debian's packages." >&2
    exit 1
  fi
  micromamba create --yes --quiet --prefix "$2" --channel conda-forge "$1" >&2
}

# install_driver NAME. Sourcing $drivers/NAME/env then makes it a shell's only OpenCL driver.
install_driver() {
  local folder=$drivers/$1 variables
  case $1 in
    rusticl)
      if ! have apt-get; then
        echo "run: this driver is Debian's package mesa-opencl-icd, and there is no apt-get" >&2
        exit 1
      fi
      install_packages libclc-15 libclang-cpp15 libllvmspirvlib15 libdrm-amdgpu1 libdrm-nouveau2 \
        libdrm-radeon1 libelf1 libexpat1 libsensors5
      unpack mesa-opencl-icd "$folder"
      # The package has a second driver, Clover.
      rm -f "$folder/etc/OpenCL/vendors/mesa.icd"
      echo "$folder"/usr/lib/*/libRusticlOpenCL.so.1 >"$folder/etc/OpenCL/vendors/rusticl.icd"
      variables=(RUSTICL_ENABLE=llvmpipe TILEWRIGHT_DEVICE=llvmpipe)
      ;;
    intel)
      from_conda_forge intel-opencl-rt "$folder"
      variables=("LD_LIBRARY_PATH=$folder/lib" TILEWRIGHT_DEVICE=0)
      ;;
    pocl7)
      from_conda_forge pocl-cpu=7 "$folder"
      variables=(TILEWRIGHT_DEVICE=0)
      ;;
    *) refuse "unknown driver '$1'" ;;
  esac
  printf 'export %q\n' "OCL_ICD_VENDORS=$folder/etc/OpenCL/vendors/" OCL_ICD_FILENAMES= \
    "${variables[@]}" >"$folder/env"
}

# Puts `ocloc`, the compiler for Intel's GPUs, on the PATH. Debian has it for x86-64.
install_ocloc() {
  have ocloc && return
  have apt-get && [[ $(uname -m) == x86_64 ]] || return 0
  local folder=$drivers/ocloc
  install_packages libigc1 libigdfcl1 libigdgmm12
  unpack intel-opencl-icd "$folder"
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q exec %q "$@"\n' \
    "$folder/usr/lib/x86_64-linux-gnu" "$folder/usr/bin/ocloc" >"$folder/ocloc"
  chmod +x "$folder/ocloc"
  PATH=$folder:$PATH
}
