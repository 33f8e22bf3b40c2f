"""Numba compilation, with an on-disk cache that is invalidated by changes to imported code."""

import sys
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import njit


def compile_kernel(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Return a `numba.njit` decorator that releases the GIL and caches where it can write."""
    options = {"nogil": True} | options

    def compile_function(function: Callable[..., Any]) -> Any:
        # Numba's cache key covers only the kernel's own file and its qualified name.
        function.__qualname__ += f"_{_compute_import_digest(function.__globals__):08x}"
        try:
            return njit(cache=True, **options)(function)
        except RuntimeError:  # no cache directory is writable, so each process compiles
            return njit(**options)(function)

    return compile_function


def _compute_import_digest(namespace: dict[str, Any]) -> int:
    """Hash what Numba freezes into the kernels of the module with these globals.

    That is its numeric constants and, transitively, the source of each module from which it
    imports a kernel or a NamedTuple by name.
    """
    digest = 0
    namespaces = [namespace]
    module_names = {namespace["__name__"]}
    for current_namespace in namespaces:
        if current_namespace is not namespace:
            digest = zlib.crc32(Path(current_namespace["__file__"]).read_bytes(), digest)
        for name, value in list(current_namespace.items()):
            if isinstance(value, int | float):
                digest = zlib.crc32(f"{name}={value!r}".encode(), digest)
            is_named_tuple = isinstance(value, type) and hasattr(value, "_fields")
            is_kernel = type(value).__module__.startswith("numba.") and hasattr(
                value, "__wrapped__"
            )
            if (is_named_tuple or is_kernel) and value.__module__ not in module_names:
                module_names.add(value.__module__)
                namespaces.append(vars(sys.modules[value.__module__]))
    return digest
