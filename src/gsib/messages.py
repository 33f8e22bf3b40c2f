"""Formatting of option names and user-supplied names in errors and notes."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

MAX_NAME_LENGTH = 60

type OptionFormatter = Callable[[str, Any], str]


def _format_keyword(name: str, value: Any) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


# A stack and not a context variable, so that worker threads use the caller's formatter.
_formatters: list[OptionFormatter] = [_format_keyword]


def format_option(name: str, value: Any = None) -> str:
    """Format the keyword `name`, with any `value`, in the syntax of the calling interface.

    >>> from gsib.messages import format_option
    >>> format_option("skip", 3), format_option("drop", ["NA"]), format_option("group")
    ('skip=3', "drop=['NA']", 'group=')
    """
    return _formatters[-1](name, value)


@contextmanager
def use_option_formatter(formatter: OptionFormatter) -> Iterator[None]:
    """Make `format_option` call `formatter(name, value)` inside the `with` block."""
    _formatters.append(formatter)
    try:
        yield
    finally:
        _formatters.pop()


def format_names(names: Iterable[str], max_count: int = 20) -> str:
    """Quote and join up to `max_count` names, escaping terminal control characters."""
    quoted_names = [repr(name[:MAX_NAME_LENGTH]) for name in names]
    suffix = f" and {len(quoted_names) - max_count:,} more" if len(quoted_names) > max_count else ""
    return ", ".join(quoted_names[:max_count]) + suffix
