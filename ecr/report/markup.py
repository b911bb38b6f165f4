"""What the article and the page share."""

from functools import cache
from importlib.resources import files


@cache
def asset(name: str) -> str:
    return files("ecr.report").joinpath(name).read_text(encoding="utf-8")


def clipped(text: str, length: int = 300) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"
