"""Kernels that numba compiles on first use and caches on disk."""

import hashlib
import inspect
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast, overload

F = TypeVar("F", bound=Callable[..., Any])

notices = logging.getLogger(__name__)
"""Says that compiling has begun. Unless logging is set up, that goes to standard error."""


@cache
def _announce(text: str) -> None:
    notices.warning("Compiling, which takes a few seconds %s.", text)


class _Kernel:
    """Stands in for a numba dispatcher, so that defining a kernel does not import numba."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.function = function
        # Left unset, fastmath would be inherited from whichever caller is compiled first.
        self.options = {"nogil": True, "error_model": "numpy", "fastmath": False, **options}

    def __call__(self, *args: Any) -> Any:
        return self.dispatcher(*args)

    @cached_property
    def _numba_type_(self) -> Any:
        """What numba reads when one kernel calls another. The caller's cache holds both.

        Two savings shorten the first run: it gets no entry from Python, and constant arguments
        share one compilation.
        """
        import numba

        inner = self._compiler(no_cpython_wrapper=True)
        template = inner.get_call_template
        inner.get_call_template = lambda args, named: template(
            tuple(map(numba.types.unliteral, args)), named
        )
        self._inner = inner  # Its type holds only a weak reference.
        return inner._numba_type_

    def _compiler(self, **options: Any) -> Any:
        import numba

        options |= {"no_cfunc_wrapper": True, **self.options}
        return numba.njit(**options)(self.function)

    @cached_property
    def dispatcher(self) -> Any:
        from numba.core.caching import FunctionCache

        stamp = hashlib.sha256(b"".join(self._sources(set()))).hexdigest()

        # numba's own key misses an edit to a kernel or a constant in another file.
        class Cache(FunctionCache):
            def _index_key(self, signature: Any, codegen: Any) -> Any:
                return super()._index_key(signature, codegen), stamp

            def load_overload(self, signature: Any, context: Any) -> Any:
                with suppress(OSError):  # Another user's file.
                    if compiled := super().load_overload(signature, context):
                        return compiled
                _announce("the first time")
                return None

            def save_overload(self, signature: Any, compiled: Any) -> None:
                with suppress(OSError):  # A full disk.
                    super().save_overload(signature, compiled)

        dispatcher = self._compiler(pipeline_class=_self_contained())
        try:
            dispatcher._cache = Cache(self.function)
        except RuntimeError:
            _announce("in every run until NUMBA_CACHE_DIR names a writable folder")
        return dispatcher

    def _sources(self, seen: set["_Kernel"]) -> list[bytes]:
        """The files and constants of this kernel and of every kernel that it calls."""
        seen.add(self)
        options = json.dumps(self.options, default=sorted)  # A set's order differs by process.
        sources = [Path(inspect.getfile(self.function)).read_bytes(), options.encode()]
        for name in self.function.__code__.co_names:
            value = self.function.__globals__.get(name)
            if isinstance(value, _Kernel) and value not in seen:
                sources += value._sources(seen)
            elif isinstance(value, int | float | tuple):
                sources.append(repr(value).encode())
        return sources


@cache
def _self_contained() -> type:
    """A compiler whose result calls only its own copies of other kernels, as it does once cached.

    Otherwise a fresh compilation calls the originals, which are optimised once less. Their sums run
    in another order, and a first run would differ from later ones in the last bit.
    """
    from numba.core.compiler import Compiler

    class SelfContained(Compiler):
        def compile_extra(self, function: Any) -> Any:
            library = self.state.targetctx.codegen().create_library(function.__qualname__)
            library.enable_object_caching()
            finalize = library._finalize_final_module

            def privately() -> None:
                for each in library._final_module.functions:
                    if each.linkage.name == "linkonce_odr":
                        each.linkage = "internal"
                finalize()

            self.state.library, library._finalize_final_module = library, privately
            return super().compile_extra(function)

    return SelfContained


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """``numba.njit``, deferred to the first call. Kernels release the GIL."""
    if function is None:
        return cast(Callable[[F], F], partial(_Kernel, **options))
    return cast(F, _Kernel(function))
