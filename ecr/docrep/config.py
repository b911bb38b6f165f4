"""The model's shape and its training. Sizes default to the paper's."""

import math
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from ecr.event_types import ACE_SUBTYPES
from ecr.models.config import BaseConfig
from ecr.settings import Settings
from ecr.text.pieces import LONGEST_WORD
from ecr.training.config import BaseTraining

_TAGS = """XX CC CD DT EX FW HYPH IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH
VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB ADD AFX GW NFP $ , . : `` '' -LRB- -RRB-"""
TAGS = tuple(_TAGS.split())
"""Penn's parts of speech, as the English Web Treebank has them. The first stands for any other."""
_PAPERS_TAGS = *(tag for tag in TAGS if tag[0] == "V"), "NN", "NNS", "NNP", "PRP", "TO", "JJ", "DT", "IN", "RB", "RP"

WIDEST_SPAN = 16
"""In words. A longer mention is known by its opening."""
Cell = Literal["gru", "lstm"]


def _known_tag(tag: str) -> str:
    if tag not in TAGS:
        raise ValueError(f"{tag} is not a Penn tag")
    return tag


class Glove(Settings):
    path: str
    words: PositiveInt = 400_000
    """How many of the file's first words are kept."""


class Thresholds(Settings):
    """They can change after training."""

    trigger: float = Field(0.5, gt=0, lt=1)
    link: float = 0.0
    crf_share: float = Field(0.5, ge=0, le=1)
    """The CRF's share in a span's probability of being a trigger."""
    singleton_weight: NonNegativeFloat = 1.0
    """How much a pair loses if the CRF takes its mentions for singletons."""


class DocrepConfig(BaseConfig):
    """The encoder supplies only its tokenizer and, without `glove`, its static vectors."""

    kind: Literal["docrep"]
    types: tuple[str, ...] = ACE_SUBTYPES
    glove: Glove | None = None
    document_vector: bool = True
    crf: bool = True
    cell: Cell = "gru"
    """Of the document network."""
    window: int = Field(2048, ge=LONGEST_WORD, le=8192)
    """The most pieces that the document network reads in one run."""
    longest_span: int = Field(2, ge=1, le=WIDEST_SPAN)
    tags: tuple[Annotated[str, AfterValidator(_known_tag)], ...] | None = Field(_PAPERS_TAGS, min_length=1)
    """Those that the words of a candidate may have. None allows all."""
    spans_per_word: float = Field(0.2, gt=0, le=1)
    antecedents: PositiveInt = 150
    character_filters: PositiveInt = 100
    character_kernel: PositiveInt = 5
    word_width: PositiveInt = 300
    sentence_width: PositiveInt = 200
    document_width: PositiveInt = 200
    scorer_width: PositiveInt = 150
    feature_width: PositiveInt = 20
    attention_dropout: float = Field(0.5, ge=0, lt=1)
    """Of the word and sentence networks."""
    dropout: float = Field(0.2, ge=0, lt=1)
    thresholds: Thresholds = Thresholds()


class LossWeights(Settings):
    """The first four are the paper's, which gives no values. The rest teach what it leaves unsaid."""

    pairs: NonNegativeFloat = 0.4
    word_attention: NonNegativeFloat = 0.1
    sentence_attention: NonNegativeFloat = 0.1
    crf: NonNegativeFloat = 0.4
    triggers: NonNegativeFloat = 0.4
    types: NonNegativeFloat = 0.2
    realis: NonNegativeFloat = 0.1

    @model_validator(mode="after")
    def _sum_to_one(self) -> Self:
        if not math.isclose(self.pairs + self.word_attention + self.sentence_attention + self.crf, 1):
            raise ValueError("pairs, word_attention, sentence_attention and crf must sum to 1")
        return self


class DocrepTraining(BaseTraining):
    model: DocrepConfig
    learning_rate: PositiveFloat = 1e-4
    weight_decay: float = Field(0.0, ge=0)
    loss_weights: LossWeights = LossWeights()
