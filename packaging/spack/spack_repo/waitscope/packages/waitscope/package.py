from pathlib import Path

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import conflicts, depends_on, join_path, license, variant, version


class Waitscope(CMakePackage):
    """Shows where a parallel program waits, why, and what to change."""

    # The project has no public address, so Spack clones the checkout that holds this file.
    git = Path(__file__).resolve().parents[6].as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("mpi", default=True, description="Record Open MPI, or MPICH and its relatives")
    variant("ompt", default=True, description="Record LLVM's OpenMP")
    variant("opencl", default=True, description="Record OpenCL")
    variant("papi", default=True, description="Read PAPI's counters")
    variant("cuda", default=False, description="Record CUDA")
    variant("parquet", default=False, description="Export tables as Parquet")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
    depends_on("cmake@3.21:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("esbuild", type="build")
    depends_on("protozero", type="build")
    depends_on("cli11@2.1:2.3", type="build")
    depends_on("cpp-httplib@0.11:0.18", type="build")

    depends_on("otf2@3")
    depends_on("intel-tbb@2021:")
    depends_on("fmt@9 +pic")  # The filter module, a shared library, links to it.
    depends_on("elfutils")
    depends_on("simdjson@3")
    depends_on("sqlite")
    depends_on("zlib-api")
    depends_on("libdeflate@1.14:")
    depends_on("pugixml")

    depends_on("mpi", when="+mpi")
    depends_on("llvm-openmp", type="build", when="+ompt")
    depends_on("opencl-c-headers", type="build", when="+opencl")
    depends_on("papi", when="+papi")
    depends_on("cuda@12:13", when="+cuda")
    depends_on("arrow +parquet", when="+parquet")

    conflicts("%gcc@:11", msg="waitscope needs GCC 12")

    def folder(self, variant_name, package, *parts):
        """A path in a dependency. An empty one keeps CMake from finding the system's instead."""
        if not self.spec.satisfies(f"+{variant_name}"):
            return ""
        return join_path(self.spec[package].prefix, *parts)

    def cmake_args(self):
        # CMake finds out which of the two families this MPI belongs to.
        mpicc = self.spec["mpi"].mpicc if self.spec.satisfies("+mpi") else ""
        return [
            self.define("WAITSCOPE_TESTS", False),
            self.define("OPEN_MPI_MPICC", mpicc),
            self.define("MPICH_MPICC", mpicc),
            self.define("OMPT_HEADER", self.folder("ompt", "llvm-openmp", "include/omp-tools.h")),
            self.define("OPENCL_INCLUDE_DIR", self.folder("opencl", "opencl-c-headers", "include")),
            self.define("OPENCL_LIBRARY", ""),  # Only an example needs it.
            self.define("PAPI_INCLUDE_DIR", self.folder("papi", "papi", "include")),
            self.define("CUDA_HOME", self.folder("cuda", "cuda")),
            self.define("CUDA_INCLUDE_DIR", self.folder("cuda", "cuda", "include")),
            self.define("PARQUET_INCLUDE_DIR", self.folder("parquet", "arrow", "include")),
        ]
