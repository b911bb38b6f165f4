"""An output folder keeps the linker of a user's model, so that it links alike wherever that model has gone."""

from pathlib import Path

from ecr.archive.output import OutputFolder
from ecr.linking.linker import LINKER, Linker, linker_for, read_linker
from ecr.models.folder import shipped_models


def keep_linker(output: OutputFolder, model: str) -> None:
    if model not in shipped_models() and (file := Path(model, LINKER)).is_file():
        output.write_note(_note(output), file.read_bytes())


def linker_of_run(output: OutputFolder, scratch: Path) -> Linker:
    if not (kept := output.read_note(_note(output))):
        return linker_for(output.manifest.model)
    (scratch / LINKER).write_bytes(kept)
    return read_linker(scratch)


def _note(output: OutputFolder) -> str:
    return f"linker-{output.manifest.settings.get('model_fingerprint')}"
