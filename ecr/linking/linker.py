"""The trained linker, and its files. One small network scores pairs of articles, and another pairs of chains."""

import hashlib
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from ecr.errors import UserError
from ecr.linking.lexicon import Lexicon
from ecr.ragged import Floats

FORMAT_VERSION = 1
LINKER = "linker.safetensors"
LEXICON = Path(__file__).parent.parent / "models" / "shipped" / "lexicon.safetensors"


class Scorer(NamedTuple):
    """A network with one hidden layer. The last row of each matrix is its bias."""

    hidden: Floats
    output: Floats

    def __call__(self, features: Floats) -> Floats:
        """Logits. Double precision and rounding keep the number of threads from tipping a result."""
        hidden = (features.astype(np.float64) @ self.hidden[:-1] + self.hidden[-1]).clip(min=0)
        return (hidden @ self.output[:-1] + self.output[-1]).round(4).astype(np.float32)


@dataclass(frozen=True)
class Linker:
    lexicon: Lexicon
    basis: Floats
    """Shortens the vectors of the model that it was trained with."""
    stories: Scorer
    chains: Scorer
    threshold: float
    weights_sha256: str
    """That of the model."""

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(b"".join(map(np.ndarray.tobytes, self._arrays().values()))).hexdigest()[:16]

    def basis_for(self, weights_sha256: str) -> Floats | None:
        """None if it cannot read the vectors of the model with those weights."""
        return self.basis if weights_sha256 == self.weights_sha256 else None

    def save(self, folder: Path) -> None:
        write_arrays(folder / LINKER, self._arrays())

    def _arrays(self) -> dict[str, Any]:
        scorers = {"stories": self.stories, "chains": self.chains}
        layers = {f"{name}.{layer}": x for name, scorer in scorers.items() for layer, x in scorer._asdict().items()}
        digest = np.frombuffer(bytes.fromhex(self.weights_sha256), np.uint8)
        return layers | {"basis": self.basis, "threshold": np.array([self.threshold]), "weights_sha256": digest}


def linker_for(model: str) -> Linker:
    """The model's own, or else the default model's, which serves any other without its vectors."""
    from ecr.models.folder import SHIPPED, shipped_models  # Workers are spared its imports.

    folder = SHIPPED / model if model in shipped_models() else Path(model)
    return read_linker(folder if (folder / LINKER).is_file() else SHIPPED / "fast")


def read_linker(folder: Path) -> Linker:
    names = [f"{scorer}.{layer}" for scorer in ("stories", "chains") for layer in Scorer._fields]
    basis, threshold, digest, *layers = _read_arrays(folder / LINKER, ["basis", "threshold", "weights_sha256", *names])
    return Linker(
        read_lexicon(), basis, Scorer(*layers[:2]), Scorer(*layers[2:]), threshold.item(), digest.tobytes().hex()
    )


def read_lexicon() -> Lexicon:
    return Lexicon(*_read_arrays(LEXICON, [field.name for field in fields(Lexicon)]))


def write_arrays(path: Path, arrays: dict[str, Any]) -> None:
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    path.write_bytes(save(arrays, {"format_version": str(FORMAT_VERSION)}))


def _read_arrays(path: Path, names: list[str]) -> list[Any]:
    try:
        with safe_open(path, "numpy") as file:
            if (version := int(file.metadata()["format_version"])) <= FORMAT_VERSION:
                return list(map(file.get_tensor, names))
    except (SafetensorError, LookupError, TypeError, ValueError):
        raise UserError(f"{path} is damaged") from None
    raise UserError(f"{path} has format version {version}; upgrade ecr to use it")
