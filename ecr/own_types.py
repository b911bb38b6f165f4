"""A user's own event types, each a name with a description or a few examples."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints, TypeAdapter, ValidationError

from ecr.document import Document, MentionLabel
from ecr.errors import UserError
from ecr.settings import Settings, first_problem, read_yaml

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
_PHRASE = 2  # A text of no more words is itself the trigger.
_MARKED = re.compile(r"\[\s*([^\[\]\s][^\[\]]*?)\s*\]")


class OwnType(Settings):
    description: _Words | None = None
    examples: tuple[_Words, ...] = Field((), max_length=100)


OwnTypes = dict[str, OwnType]
TypesSource = str | Path | Mapping[str, Any]
"""A YAML or JSON file, or what it would hold."""


def _spelled_out(value: Any) -> Any:
    """A text alone is a description, and a list is examples."""
    if isinstance(value, str):
        return {"description": value}
    return {"examples": value} if isinstance(value, list | tuple) else value or {}


_TYPES = TypeAdapter[OwnTypes](
    Annotated[dict[_Words, Annotated[OwnType, BeforeValidator(_spelled_out)]], Field(min_length=1, max_length=1000)]
)


def read_own_types(source: TypesSource) -> OwnTypes:
    place, types = ("types", source) if isinstance(source, Mapping) else (source, read_yaml(Path(source)))
    try:
        return _TYPES.validate_python(types)
    except ValidationError as error:
        raise UserError(
            f"{place}: {first_problem(error)}; give each name a description or a list of examples"
        ) from None


def illustrations(name: str, own: OwnType) -> list[Document]:
    """Texts that show the type. Their triggers are the name, words in square brackets, or else left to the model."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip() or name
    texts = [f"[{words}]", *filter(None, [own.description]), *own.examples]
    return [_unmarked(name, text if "[" in text or len(text.split()) > _PHRASE else f"[{text}]") for text in texts]


def _unmarked(name: str, marked: str) -> Document:
    text, mentions = "", []
    for number, part in enumerate(_MARKED.split(marked)):
        if number % 2:
            mentions.append(MentionLabel(len(text), len(text) + len(part)))
        text += part
    return Document(name, text, tuple(mentions) or None)
