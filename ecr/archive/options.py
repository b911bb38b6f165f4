"""How an archive is read."""

import codecs

from ecr.choices import DateOrder
from ecr.errors import UserError
from ecr.settings import Settings


class ReadOptions(Settings):
    text_field: str | None = None
    id_field: str | None = None
    date_field: str | None = None
    title_field: str | None = None
    url_field: str | None = None
    outlet_field: str | None = None
    language_field: str | None = None
    date_order: DateOrder | None = None
    ignore_mentions: bool = False
    encoding: str = "utf-8-sig"


def check_encoding(name: str) -> str:
    """The encoding's usual name. UTF-8 may open with a byte order mark."""
    try:
        "a".encode(name)
    except LookupError:
        raise UserError(f"unknown encoding {name}") from None
    name = codecs.lookup(name).name
    return "utf-8-sig" if name == "utf-8" else name
