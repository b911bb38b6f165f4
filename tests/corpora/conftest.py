import csv
import json

import pytest


@pytest.fixture
def write(tmp_path):
    """Writes a file under `tmp_path`: text as it is, and a list of records as CSV or JSON Lines."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w", encoding="utf-8", newline="") as file:
            if isinstance(content, str):
                file.write(content)
            elif path.suffix == ".csv":
                writer = csv.DictWriter(file, content[0])
                writer.writeheader()
                writer.writerows(content)
            else:
                file.writelines(json.dumps(record) + "\n" for record in content)

    return write


@pytest.fixture
def spell():
    """Maps each trigger of a document to the words of its arguments, with "?" for an unknown role."""

    def spell(document):
        return {
            document.text[mention.start : mention.end]: dict.fromkeys(mention.unknown_roles, "?")
            | {argument.role: document.text[argument.start : argument.end] for argument in mention.arguments or ()}
            for mention in document.mentions
        }

    return spell
