"""Compiles the Scheme evaluator, if there is a C compiler. All else is in pyproject.toml."""

import os
import runpy
from contextlib import suppress
from pathlib import Path
from sysconfig import get_config_var

from Cython.Build import cythonize
from Cython.Compiler import Errors
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

BUILD = runpy.run_path(str(Path("scheme/build.py").resolve()))
Errors.LEVEL = 2  # Below that, Cython warns of each function that a .pxd declares inline.
JOBS = min(os.cpu_count() or 1, 8)

# Without contraction, a * b + c is rounded twice on every processor, as Python rounds it.
FLAGS = ["-O2", "-g0", "-ffp-contract=off", "-fno-plt"] if os.name == "posix" else []
ALWAYS_INLINE = "-DCYTHON_INLINE=inline __attribute__((always_inline))"
DIRECTIVES = {"language_level": 3, "auto_pickle": False, "binding": False, "always_allow_keywords": False}

# These modules take C types from their annotations too. In the others, the .pxd alone gives them.
ANNOTATED = ("control", "derived", "folds", "lists", "numbers", "simulation", "text")

# These run at every step. They use no index that is negative or out of range, and divide no negative number.
INNERMOST = tuple(f"scheme.core.{name}" for name in ("data", "environment", "machine", "meter", "operations"))
UNCHECKED = {"boundscheck": False, "wraparound": False, "cdivision": True}


def extension(declarations: Path) -> Extension:
    package, module = declarations.parent.name, declarations.stem
    return Extension(
        f"scheme.{package}.{module}", [f"scheme/{package}/{module}.py"], extra_compile_args=FLAGS
    )


class BuildIfPossible(build_ext):
    def run(self) -> None:
        self.parallel = JOBS
        stamp = Path(self.get_ext_fullpath("scheme.any")).with_name(BUILD["STAMP"])
        for earlier in [stamp, *stamp.parent.glob(f"*/*{get_config_var('EXT_SUFFIX')}")]:
            earlier.unlink(missing_ok=True)
        try:
            super().run()
        except (BaseError, CCompilerError, Errors.CompileError) as error:
            self.warn(f"The Scheme evaluator could not be compiled, so it will be slow: {error}")
            self.extensions = []
        else:
            stamp.write_text(BUILD["fingerprint"]())

    def build_extensions(self) -> None:
        self._try_the_compiler()
        for each in self.extensions:
            directives = DIRECTIVES | {"annotation_typing": each.name.endswith(ANNOTATED)}
            directives |= UNCHECKED if each.name in INNERMOST else {}
            (in_c,) = cythonize(each, build_dir="build/cython", compiler_directives=directives, quiet=True)
            each.sources = in_c.sources
        super().build_extensions()

    def build_extension(self, ext: Extension) -> None:
        if FLAGS and ext.name in INNERMOST:
            ext.extra_compile_args = [*FLAGS, ALWAYS_INLINE]
            with suppress(CCompilerError):  # A compiler may refuse this, and it only adds speed.
                return super().build_extension(ext)
            ext.extra_compile_args = FLAGS
        return super().build_extension(ext)

    def _try_the_compiler(self) -> None:
        probe = Path(self.build_temp, "probe.c")
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.write_text("#include <Python.h>\n")
        self.compiler.compile([str(probe)], output_dir=self.build_temp)


setup(
    ext_modules=[extension(each) for each in BUILD["DECLARATIONS"]], cmdclass={"build_ext": BuildIfPossible}
)
