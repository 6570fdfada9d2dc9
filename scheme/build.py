"""Which build of the evaluator runs. This is imported before any module that may be compiled."""

import importlib
import os
import sys
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, SourceFileLoader

if os.environ.get("PARLEY_SCHEME") == "plain":
    for _package in ("scheme.core", "scheme.library"):
        for _folder in importlib.import_module(_package).__path__:
            sys.path_importer_cache[_folder] = FileFinder(_folder, (SourceFileLoader, SOURCE_SUFFIXES))

COMPILED = not str(importlib.import_module("scheme.core.machine").__file__).endswith(".py")
