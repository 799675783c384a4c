from spack_repo.builtin.build_systems.go import GoPackage

from spack.package import license, version


class Esbuild(GoPackage):
    """A bundler for JavaScript and TypeScript. Spack's own repository lacks it."""

    homepage = "https://esbuild.github.io"
    git = "https://github.com/evanw/esbuild.git"

    license("MIT")

    version("0.17.0", tag="v0.17.0", commit="2a18b3d6ab3d1003afbcfcb4a6ffca61e04fcb57")

    build_directory = "cmd/esbuild"
