"""The base of all typed settings."""

from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from ecr.errors import UserError


class Settings(BaseModel):
    """Frozen, and an unknown key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")


def optional(default: Any) -> Any:
    """A key that is stored only if it is set. Adding one leaves the fingerprints of stored settings as they are."""
    return Field(default, exclude_if=lambda value: value == default)


def first_problem(error: ValidationError) -> str:
    """One line that names the field at fault."""
    problem = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))


def read_yaml(path: Path) -> Any:
    try:
        return yaml.safe_load(path.read_bytes())
    except yaml.YAMLError as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
