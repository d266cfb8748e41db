"""Hands a call to _xarray or _dask, where an argument is theirs. Neither is imported unless the program has."""

import sys
from collections.abc import Callable
from typing import Any, TypedDict


class Labels(TypedDict, total=False):
    """The keywords for the objects of xarray. docs/dask.md describes them."""

    dim: Any
    skipna: bool | None
    weights: Any
    groups: Any


_INSTEAD = {
    "dim": "pass axis",
    "skipna": "use a function such as nansum, or where",
    "weights": "use average or vecdot",
    "groups": "use reduce or scan",
}


def is_labelled(x: object) -> bool:
    """A DataArray, a Dataset or a Variable, or what their groupby, resample and weighted give."""
    if "xarray" not in sys.modules:
        return False
    arrays = getattr(sys.modules["xarray"], "DataArray", ()), getattr(sys.modules["xarray"], "Dataset", ())
    return isinstance(x, arrays) or type(x).__module__.startswith("xarray.")


def is_chunked(*values: object) -> bool:
    """Whether any is a Dask array."""
    if kind := getattr(sys.modules.get("dask.array"), "Array", None):
        for each in values:
            if isinstance(each, kind):
                return True
    return False


def dispatched(function: Callable[..., Any], name: str) -> Callable[..., Any]:
    """`function` is for arrays in memory. Both modules have one called `name`, with the same arguments."""

    def entry(*arguments: Any, labels: Labels | None = None, **keywords: Any) -> Any:
        for keyword in labels or ():
            if keyword not in _INSTEAD:
                raise TypeError(f"got an unexpected keyword argument {keyword!r}")
        if is_labelled(arguments[0]) or is_labelled(arguments[1]):
            from . import _xarray

            return getattr(_xarray, name)(*arguments, **keywords, labels=labels or {})
        for keyword, value in labels.items() if labels else ():
            if value is not None:
                raise TypeError(f"{keyword} is for the objects of xarray. For another array, {_INSTEAD[keyword]}")
        if is_chunked(*arguments, *keywords.values()):
            from . import _dask

            return getattr(_dask, name)(*arguments, **keywords)
        return function(*arguments, **keywords)

    return entry
