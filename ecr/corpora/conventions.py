"""Brings other corpora's triggers and arguments to our conventions, and says so where it cannot."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from ecr.corpora.spacing import cover, join_sentences
from ecr.document import ROLES, ArgumentLabel, MentionLabel, Role, Span

Candidate = tuple[Role, Span | None]
"""A role and the tokens that may fill it. None says that something may fill it, but not what."""

_MAX_ARGUMENT_TOKENS = 15
_STATE = re.compile(
    r"be|been|is|are|was|were|['’]s|ha(ve|s|d|ving)|do|does|did|done|doing|meant|kn[eo]wn?|"
    r"(accord|appear|bas|belong|compris|concern|consist|constitut|contain|depend|differ|exist|featur|includ|involv|"
    r"know|lack|lik|locat|lov|mean|need|own|possess|regard|relat|remain|represent|resembl|seem|situat|sound|tend)"
    r"(e|e?s|ed|ing)?"
)
_IDIOM = re.compile(r"(take[sn]?|took|taking) (place|part|care|effect)")
_THING = re.compile(
    r"(?!(answer|disaster|encounter|error|murder|offer|order|prayer|slaughter|takeover|transfer)s?$)"
    r"(\w{3,}(er|or|ist|ant|ee)|administration|age|amount|association|authority|belief|budget|building|camp|capital|"
    r"chair|chance|coach|committee|community|condition|contrast|cost|crew|difference|distance|document|energy|"
    r"equipment|evidence|example|film|form|freedom|function|fund|government|group|head|home|hospital|host|industry|"
    r"information|interest|issue|job|judge|knowledge|law|legislature|licen[cs]e|list|location|market|maximum|military|"
    r"model|name|number|organi[sz]ation|peace|philosophy|phone|picture|place|plant|police|popularity|population|"
    r"position|president|price|product|range|rate|region|risk|school|seat|section|security|service|source|staff|state|"
    r"station|structure|student|style|suspect|system|tax|team|television|term|theory|time|top|type|value|view|way|"
    r"witness|word)(e?s)?"
)
_PREPOSITION = re.compile(
    r"about|across|after|against|along|among|around|as|at|before|behind|between|by|during|for|from|in|inside|into|"
    r"near|of|off|on|onto|outside|over|since|through|throughout|to|towards?|under|until|upon|via|with|within"
)
_QUANTITY = re.compile(r"at (least|most)|as (many|much|few)|(about|around|between|over|under) [\d$£]")
_RELATIVE = re.compile(r"who|whom|whose|which|where")
_CLAUSE = re.compile(r"\b(when(ever)?|while|where(ver)?|once|if|as|that|i|you|he|she|it|we|they|is|are|was|were)\b")
_DATE = re.compile(
    r"\b(\d{4}s?|\d+ ?[:/] ?\d+|\d* ?[ap]\.?m|today|tonight|tomorrow|yesterday|noon|midnight|overnight|christmas|"
    r"(mon|tues|wednes|thurs|fri|satur|sun)day|jan(uary)?|feb(ruary)?|march|april|may|june|july|aug(ust)?|"
    r"sept?(ember)?|oct(ober)?|nov(ember)?|dec(ember)?|spring|summer|autumn|winter|century|"
    r"(minute|hour|morning|afternoon|evening|night|day|week|weekend|month|year|decade)s?)\b"
)
_DURATION_OR_HABIT = re.compile(r"^(for|all)\b|\b(every|each|per|times|twice)\b")
_TRAILER = re.compile(r"[.,;:!?\-–—]*|['’]s")
_CONJUNCTION = re.compile(r"(, )?(and|or)|,")
_SPLIT_TOKEN = re.compile(r"(` `|' '|(n )?' t|' (s|m|d|re|ve|ll)|[A-Za-z] \.( [A-Za-z] \.)+)(?!\S)")
_LONGEST_SPLIT = 8


def is_state(word: str) -> bool:
    """Whether a predicate is a form of an auxiliary, or of a verb that mostly names no happening."""
    return bool(_STATE.fullmatch(word.lower()))


def join_split_tokens(sentences: Iterable[Sequence[str]]) -> tuple[str, list[Span]]:
    """Like `join_sentences`, for tokens cut at every mark. The pieces of "'s" or "U.S." share the whole's offsets."""
    grouped = [list(_group_pieces(tokens)) for tokens in sentences]
    text, offsets = join_sentences(["".join(pieces) for pieces in groups] for groups in grouped)
    return text, [span for pieces, span in zip(chain(*grouped), chain(*offsets), strict=True) for _ in pieces]


def starts_idiom(words: Sequence[str]) -> bool:
    """Whether the first word is only part of a trigger, whose roles a corpus that marks it alone gets wrong."""
    return bool(_IDIOM.fullmatch(" ".join(words[:2]).lower()))


def is_thing(noun: str) -> bool:
    """Whether a noun, though akin to a verb, mostly names a person, a thing or a state."""
    return is_state(noun) or bool(_THING.fullmatch(noun.lower()))


def roles_by_name(names_by_role: Mapping[Role, str]) -> dict[str, Role]:
    """Our role for each of a corpus's role names, from the names that each role takes, separated by spaces."""
    return {name: role for role, names in names_by_role.items() for name in names.split()}


def undecided(*roles: Role) -> list[Candidate]:
    return [(role, None) for role in roles]


def label_mention(
    text: str, offsets: Sequence[Span], trigger: Span, candidates: Iterable[Candidate], type: str | None = None
) -> MentionLabel:
    """Each role takes its first usable candidate, and is unknown if none is usable. The spans given count tokens."""
    words = [text[start:end].lower() for start, end in offsets]
    offered: dict[Role, list[Span]] = {}
    for role, span in candidates:
        offered.setdefault(role, []).extend([span] if span else [])
    chosen: dict[Role, Span] = {}
    for role in ROLES:
        for span in offered.get(role, []):
            first, stop = _reshape(words, role, _conjoin(words, span, offered[role]))
            is_free = all(stop <= start or end <= first for start, end in (trigger, *chosen.values()))
            if is_free and _suits(role, words[first:stop]):
                chosen[role] = first, stop
                break
    return MentionLabel(
        *cover(offsets, *trigger),
        type=type,
        arguments=tuple(ArgumentLabel(role, *cover(offsets, *span)) for role, span in chosen.items()),
        unknown_roles=frozenset(offered.keys() - chosen.keys()),
    )


def in_text_order(mentions: Iterable[MentionLabel]) -> tuple[MentionLabel, ...]:
    """Sorted by offsets, less any trigger that overlaps an earlier one."""
    kept: list[MentionLabel] = []
    for mention in sorted(mentions, key=lambda mention: (mention.start, mention.end)):
        if not kept or kept[-1].end <= mention.start:
            kept.append(mention)
    return tuple(kept)


def has_preposition(words: Sequence[str]) -> bool:
    """Whether lower-case words begin with a preposition, as "about ten people" does not."""
    return bool(_PREPOSITION.fullmatch(words[0])) and not _QUANTITY.match(" ".join(words))


def _group_pieces(tokens: Sequence[str]) -> Iterator[Sequence[str]]:
    first = 0
    while first < len(tokens):
        match = _SPLIT_TOKEN.match(" ".join(tokens[first : first + _LONGEST_SPLIT]))
        stop = first + (len(match[0].split()) if match else 1)
        yield tokens[first:stop]
        first = stop


def _conjoin(words: Sequence[str], span: Span, fillers: Iterable[Span]) -> Span:
    """The whole list that a span is part of, where a corpus gives "Ann", "Bo" and "Cy" one by one."""
    first, stop = span
    for start, end in sorted(fillers, key=lambda filler: abs(filler[0] - span[0])):
        gap = " ".join(words[stop:start] or words[end:first])
        if _CONJUNCTION.fullmatch(gap):
            first, stop = min(first, start), max(stop, end)
    return (first, stop) if {"and", "or"} & set(words[first:stop]) else span


def _reshape(words: Sequence[str], role: Role, span: Span) -> Span:
    """Cuts off asides. The agent and the affected are bare noun phrases; other roles have their preposition."""
    first, stop = span
    stop = next((i for i in range(first + 1, stop) if _RELATIVE.fullmatch(words[i]) or words[i] == "("), stop)
    while stop - first > 1:
        last = words[stop - 1]
        is_stray_quote = last == '"' and last not in words[first : stop - 1 - (words[stop - 2] == last)]
        if not (is_stray_quote or _TRAILER.fullmatch(last) or (stop < span[1] and _PREPOSITION.fullmatch(last))):
            break
        stop -= 1
    if role in ("arg0", "arg1"):
        first += stop - first > 1 and words[first] in ("by", "of")
    elif first and not has_preposition(words[first:stop]):
        first -= words[first - 1] != "of" and has_preposition(words[first - 1 : stop])
    return first, stop


def _suits(role: Role, words: Sequence[str]) -> bool:
    phrase = " ".join(words)
    if len(words) > _MAX_ARGUMENT_TOKENS or _RELATIVE.fullmatch(words[0]) or phrase in ("that", "what"):
        return False
    if _PREPOSITION.fullmatch(phrase):
        return False
    if role in ("time", "place") and _CLAUSE.search(re.sub(r"\bthat (?=\w+$)", "", phrase)):
        return False
    if role == "time":
        return bool(_DATE.search(phrase)) and not _DURATION_OR_HABIT.search(phrase)
    return role in ("place", "other") or not has_preposition(words)
