# Compiles against glibc 2.28, with what `packaging/portable/fetch build` has put into build/conda.
get_filename_component(conda "${CMAKE_CURRENT_LIST_DIR}/../../build/conda" ABSOLUTE)
set(WAITSCOPE_TOOLCHAIN "${conda}/toolchain")

set(CMAKE_C_COMPILER "${WAITSCOPE_TOOLCHAIN}/bin/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CXX_COMPILER "${WAITSCOPE_TOOLCHAIN}/bin/x86_64-conda-linux-gnu-g++")
set(CMAKE_PREFIX_PATH "${WAITSCOPE_TOOLCHAIN}")
set(OPEN_MPI_MPICC "${conda}/openmpi/bin/mpicc" CACHE FILEPATH "")
set(MPICH_MPICC "${conda}/mpich/bin/mpicc" CACHE FILEPATH "")

# conda-forge's libraries need a newer C++ library than the compiler's own, and this folder has it.
# Unlike a distribution's compiler, this one gives a file no build ID unless it is asked to.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-L${WAITSCOPE_TOOLCHAIN}/lib -Wl,--build-id")
endforeach()
