"""Starts the command that the package carries. It stands outside the package so that it need not import NumPy."""

import ctypes
import importlib.machinery
import os
import sys


def _carried(*path: str) -> str:
    spec = importlib.machinery.PathFinder.find_spec("filldown")
    if spec is None or spec.origin is None:
        raise ImportError("the package filldown is not installed")
    return os.path.join(os.path.dirname(spec.origin), *path)


def _can_load(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def require_system_libraries() -> None:
    """Raises ImportError with the packages that are missing, of those that filldown was built against."""
    with open(_carried("system-libraries.txt")) as listing:
        missing = {library: package for library, package in map(str.split, listing) if not _can_load(library)}
    if missing:
        packages = " ".join(sorted(set(missing.values())))
        raise ImportError(f"filldown needs {', '.join(missing)}. On Debian: apt-get install {packages}")


def main() -> None:
    try:
        require_system_libraries()
    except ImportError as missing:
        sys.exit(str(missing))
    os.execv(_carried("bin", "filldown"), ["filldown", *sys.argv[1:]])
