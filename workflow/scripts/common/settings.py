"""Validate the config. Snakemake's own `validate` accepts NaN, and leaves 1.0e+3 a float."""

from math import isfinite
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, validators
from snakemake.exceptions import WorkflowError

MAX_EXACT_INTEGER = 2**53  # floats above this do not represent every integer

_TYPE_CHECKER = Draft202012Validator.TYPE_CHECKER.redefine_many(
    {
        "integer": lambda _, value: type(value) is int,
        "number": lambda _, value: type(value) is int or (type(value) is float and isfinite(value)),
    }
)
_Validator = validators.extend(Draft202012Validator, type_checker=_TYPE_CHECKER)


def load_schemas(directory: Path) -> dict[str, Any]:
    """Load the schema of each top-level key from the file of that name in `directory`."""
    return {
        path.stem: yaml.safe_load(path.read_bytes()) for path in sorted(directory.glob("*.yaml"))
    }


def validate_config(config: dict[str, Any], directory: Path) -> None:
    """Convert integral floats in `config` to integers in place; raise if it violates a schema."""
    config.update(_convert_integral_floats(config))
    properties = load_schemas(directory)
    schema = {"properties": properties, "required": list(properties), "additionalProperties": False}
    messages = [
        f"{error.json_path.replace('$', 'config', 1)}: {error.message}"
        for error in _Validator(schema).iter_errors(config)
    ]
    if messages:
        raise WorkflowError("\n".join(messages))


def _convert_integral_floats(value: Any) -> Any:
    """YAML reads 1.0e+3 as a float, which cannot count or index."""
    if isinstance(value, dict):
        return {key: _convert_integral_floats(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_convert_integral_floats(item) for item in value]
    if isinstance(value, float) and value.is_integer() and abs(value) <= MAX_EXACT_INTEGER:
        return int(value)
    return value
