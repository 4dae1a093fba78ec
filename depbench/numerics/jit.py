"""Kernels: functions that numba compiles on first use and caches on disk.

numba's own cache misses an edit to a kernel or a constant in another file. So numba is given a
copy of each function whose name, and hence whose cache file, carries a digest of all that it uses.

Compiling is the first thing that a new user waits for. A kernel is optimised again with each one
that calls it, and each allocation or slice in it adds code, so those of the default test are flat
loops over arrays that Python makes.
"""

import hashlib
import logging
import marshal
from collections.abc import Callable
from functools import cache, cached_property, partial, update_wrapper
from types import CodeType, FunctionType, ModuleType
from typing import Any, TypeVar, cast, overload

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
Arrays = tuple[Any, ...]
"""Several arrays as one argument. numba takes far longer to recognise a named tuple."""

notices = logging.getLogger(__name__)
"""Says that compiling has begun. Unless logging is set up, that goes to standard error."""
_cached_dispatchers: set[Any] = set()


class _Kernel:
    """Stands in for a numba dispatcher, so that defining a kernel does not import numba."""

    def __init__(self, function: Callable[..., Any], **options: Any) -> None:
        update_wrapper(self, function)
        self.function = function
        # fastmath is always stated, since a kernel would otherwise inherit its caller's.
        self.options = {"nogil": True, "error_model": "numpy", "fastmath": False, **options}

    def __call__(self, *args: Any) -> Any:
        try:
            return self.dispatcher(*args)
        except OSError:  # Only the cache raises this: a full disk, or another user's file.
            self.dispatcher = self._without_cache()
            return self.dispatcher(*args)

    @cached_property
    def dispatcher(self) -> Any:
        """The form that Python calls. Its cache file also holds the kernels that it calls."""
        import numba

        _listen_for_compiling()
        function = self._copy()
        function.__qualname__ += f".{self._digest}"
        try:
            dispatcher = numba.njit(cache=True, **self.options)(function)
        except RuntimeError:  # numba found no folder that it can write to.
            return self._without_cache()
        _cached_dispatchers.add(dispatcher)
        return dispatcher

    @cached_property
    def callee(self) -> Any:
        """The form that other kernels call. It compiles faster, having no entry from Python."""
        from numba.extending import register_jitable

        # A call goes to other machine code in the run that compiles it than in later ones. Where
        # sums may be reordered, only inlining gives them the same bits.
        return register_jitable(**{"forceinline": self._reorders, **self.options})(self._copy())

    @cached_property
    def interpreted(self) -> Callable[..., Any]:
        # NumPy's functions, like numba's, give NaN where those of `math` would raise.
        return self._copy("interpreted", math=np)

    @property
    def _reorders(self) -> bool:
        used = map(self.function.__globals__.get, _names(self.function.__code__))
        inherited = any(each._reorders for each in used if isinstance(each, _Kernel))
        return inherited or bool(self.options["fastmath"])

    def _without_cache(self) -> Any:
        import numba

        _announce("in every run until NUMBA_CACHE_DIR names a writable folder")
        return numba.njit(**self.options)(self._copy())

    def _copy(self, form: str = "callee", **replaced: Any) -> FunctionType:
        """Copy the function, with the kernels among its globals replaced by that form of them."""
        code, scope = self.function.__code__, self.function.__globals__
        used = [name for name in _names(code) if isinstance(scope.get(name), _Kernel)]
        replaced |= {name: getattr(scope[name], form) for name in used}
        return FunctionType(code, scope | replaced, argdefs=self.function.__defaults__)

    @cached_property
    def _digest(self) -> str:
        """A hash of the code and options, and of every constant, kernel and named tuple in use.

        They are taken from memory, since the files may have been upgraded after their import.
        """
        function, names = self.function, _names(self.function.__code__)
        used = [function.__globals__.get(name) for name in names]
        used += [vars(each).get(k) for each in used if isinstance(each, ModuleType) for k in names]
        used += [function.__defaults__, *function.__annotations__.values(), *self.options.values()]
        # Later formats of marshal depend on reference counts.
        code = marshal.dumps(function.__code__.replace(co_filename=""), 2)
        parts = code, list(self.options), list(map(_compiled_in, used))
        return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def _names(code: CodeType) -> list[str]:
    """List the globals and attributes that code names, also in its comprehensions."""
    nested = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return sorted(set(code.co_names).union(*nested))


def _compiled_in(value: Any) -> Any:
    """Return what compiled code keeps of a value, in a form that every process prints alike."""
    if isinstance(value, _Kernel):
        return value._digest
    if isinstance(value, np.ndarray | np.generic):
        return value.dtype, value.tolist()
    if isinstance(value, set):
        return sorted(value)
    if hasattr(value, "_fields"):
        return value, value._fields
    return value if isinstance(value, int | float | complex | str | tuple) else None


@cache
def _listen_for_compiling() -> None:
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, started: Any) -> None:
            if started.data["dispatcher"] in _cached_dispatchers:
                _announce("the first time")

        def on_end(self, ended: Any) -> None: ...

    event.register("numba:compile", Listener())


@cache
def _announce(text: str) -> None:
    notices.warning("Compiling, which takes a few seconds %s.", text)


@overload
def kernel(function: F, /) -> F: ...
@overload
def kernel(**options: Any) -> Callable[[F], F]: ...
def kernel(function: F | None = None, /, **options: Any) -> F | Callable[[F], F]:
    """``numba.njit``, deferred to the first call. Kernels release the GIL, and cannot recurse."""
    if function is None:
        return cast(Callable[[F], F], partial(_Kernel, **options))
    return cast(F, _Kernel(function))


def interpreted(function: F) -> F:
    """The kernel as plain Python, for a job that would be over before numba had compiled it."""
    return cast(F, np.errstate(all="ignore")(cast(_Kernel, function).interpreted))
