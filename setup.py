"""Builds the compiled modules. Where that fails, fourops is installed without them."""

import os
import sys
import tempfile
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

CORES = os.cpu_count()
# The kernels use extensions of GCC and Clang, such as 128-bit integers, which MSVC lacks.
CAN_COMPILE = sys.platform != "win32"
KERNELS = sorted(Path("fourops/search/kernels").glob("*.pyx"))
# Plain modules, in which listing and rating spend most of their time.
# The .pxd file beside each gives it C types. The re-check is never among them: what ships must be
# what the tests run.
HOT_MODULES = [
    Path("fourops/models/distinct.py"),
    Path("fourops/models/plainest.py"),
    Path("fourops/notation/printer.py"),
    Path("fourops/apps/play/order.py"),
]
DIRECTIVES = {"language_level": 3, "auto_pickle": False, "annotation_typing": False}
KERNEL_DIRECTIVES = DIRECTIVES | {"boundscheck": False, "cdivision": True}
# Kernels are specialised by inlining, which compilers otherwise judge too costly.
KERNEL_FLAGS = ["-O2", "-DCYTHON_INLINE=inline __attribute__((always_inline))"]


def extensions(
    sources: list[Path], folder: str, directives: dict[str, object], flags: list[str]
) -> list[Extension]:
    declared = [
        Extension(
            ".".join(source.with_suffix("").parts),
            [source.as_posix()],
            extra_compile_args=[*flags, "-g0"],
        )
        for source in sources
    ]
    translated = cythonize(
        declared, build_dir=folder, compiler_directives=directives, quiet=True, nthreads=CORES
    )
    for extension in translated:
        extension.optional = True
    return translated


# A new folder each time, so that nothing from an earlier build can get into this one.
with tempfile.TemporaryDirectory(prefix="build-", dir=".") as scratch:
    folder = "build" if "build_ext" in sys.argv else os.path.relpath(scratch)
    modules = []
    if CAN_COMPILE and {"bdist_wheel", "editable_wheel", "build_ext"} & set(sys.argv):
        modules += extensions(KERNELS, folder, KERNEL_DIRECTIVES, KERNEL_FLAGS)
    # Not in a working copy, where the compiled module would hide every later edit of its source.
    if CAN_COMPILE and "bdist_wheel" in sys.argv:
        modules += extensions(HOT_MODULES, folder, DIRECTIVES, ["-O1"])
    setup(
        ext_modules=modules,
        options={"build": {"build_base": folder}, "build_ext": {"parallel": CORES}},
    )
