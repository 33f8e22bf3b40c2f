"""Names of rows and columns: normalization, multi-level names, and column selectors."""

import unicodedata
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

import numpy as np

from gsib.io.table import BoolArray
from gsib.messages import format_names

LEVEL_SEPARATOR = " / "


def normalize_text(text: str) -> str:
    """Strip `text`, replace no-break spaces and line breaks by spaces, and compose accents."""
    text = text.replace("\xa0", " ").replace("\u202f", " ").replace("\n", " ")
    return unicodedata.normalize("NFC", text.strip())


def join_levels(rows: Iterable[Sequence[str]]) -> list[str]:
    """Join each row's levels into one name. Leading blank levels repeat the previous row's."""
    names = []
    previous_levels: list[str] = []
    for row in rows:
        levels = list(map(normalize_text, row))
        if levels[-1]:
            blank_count = next(index for index, level in enumerate(levels) if level)
            levels[:blank_count] = previous_levels[:blank_count] or levels[:blank_count]
        previous_levels = levels
        names.append(LEVEL_SEPARATOR.join(filter(None, levels)))
    return names


def match_names(names: Sequence[str], queries: Iterable[str]) -> BoolArray:
    """Return which of `names` equal a query, in any case, in whole or in consecutive levels."""
    keys = [_create_key(query) for query in queries]
    if not keys:
        return np.zeros(len(names), bool)
    return np.array([any(key in name for key in keys) for name in map(_create_key, names)], bool)


def _create_key(name: str) -> str:
    return f"{LEVEL_SEPARATOR}{normalize_text(name).casefold()}{LEVEL_SEPARATOR}"


def select_columns(selectors: Iterable[str], names: Sequence[str]) -> list[int]:
    """Return the indices of the columns given by name, level, position, range or pattern."""
    indices = {name: index for index, name in enumerate(names)}
    is_unique = len(indices) == len(names)
    selected_indices = []
    for selector in selectors:
        is_exact = is_unique and selector in indices  # skips a search of all the names
        selected_indices += [indices[selector]] if is_exact else _find_columns(selector, names)
    return list(dict.fromkeys(selected_indices))


def _find_columns(selector: str, names: Sequence[str]) -> list[int]:
    if selector == ":":
        return list(range(len(names)))
    indices = [index for index, name in enumerate(names) if name == selector]
    indices = indices or np.flatnonzero(match_names(names, [selector])).tolist()
    if len({names[index].casefold() for index in indices}) < len(indices):
        raise ValueError(f"{len(indices)} columns are named {selector!r}; select one by position")
    if not indices and selector.isdecimal() and 1 <= int(selector) <= len(names):
        return [int(selector) - 1]
    if not indices and ":" in selector:
        first, last = selector.split(":", 1)
        stop = _find_columns(last, names)[-1] + 1 if last else len(names)
        indices = list(range(_find_columns(first, names)[0] if first else 0, stop))
    elif not indices:
        pattern = selector.casefold().replace("[", "[[]")
        indices = [i for i, name in enumerate(names) if fnmatchcase(name.casefold(), pattern)]
    if not indices:
        raise ValueError(f"there is no column {selector!r}; the columns are {format_names(names)}")
    return indices


def format_column(index: int, name: str) -> str:
    """Format a column's position from 1, and its name if it has one, for a message."""
    return f"column {index + 1} ({format_names([name])})" if name else f"column {index + 1}"
