"""What the model says of an article. Offsets count code points, end exclusive."""

from dataclasses import dataclass

from ecr.document import Realis, Role


@dataclass(frozen=True, slots=True)
class Argument:
    role: Role
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    trigger: str
    type: str | None
    """An ACE 2005 subtype, the type that was given, or None."""
    score: float
    """The model's probability that this is a trigger; 1 for a given mention."""
    core_sentence: str
    arguments: tuple[Argument, ...]
    chain: int
    """The chain's place in `Article.chains`."""
    sentence_start: int
    sentence_end: int
    realis: Realis | None = None
    """None unless the model predicts it."""


@dataclass(frozen=True, slots=True)
class Article:
    text: str
    mentions: tuple[Mention, ...]
    """In text order."""

    @property
    def chains(self) -> list[list[Mention]]:
        """The mentions of each event, by first mention. An event that is mentioned once is a chain of one."""
        chains: dict[int, list[Mention]] = {}
        for mention in self.mentions:
            chains.setdefault(mention.chain, []).append(mention)
        return list(chains.values())

    def _repr_html_(self) -> str:
        """How a notebook shows it."""
        from ecr.report.article import article_html

        return article_html(self)
