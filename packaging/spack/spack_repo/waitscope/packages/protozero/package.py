from spack_repo.builtin.build_systems.generic import Package

from spack.package import install_tree, license, version


class Protozero(Package):
    """A Protocol Buffers encoder and decoder in C++ headers. Spack's own repository lacks it."""

    homepage = "https://github.com/mapbox/protozero"
    git = "https://github.com/mapbox/protozero.git"

    license("BSD-2-Clause AND Apache-2.0")

    version("1.7.1", tag="v1.7.1", commit="f379578a3f7c8162aac0ac31c2696de09a5b5f93")

    def install(self, spec, prefix):
        install_tree("include", prefix.include)
