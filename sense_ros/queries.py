"""What to look for: names, the phrases that stand for them, and their colours."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from PIL import ImageColor

from sense_ros.errors import SenseError, naming
from sense_ros.limits import MAX_NESTING, MAX_PHRASE_CHARACTERS, MAX_PHRASES, MAX_QUERY_CHARACTERS
from sense_ros.vocabulary_files import names_a_vocabulary_file, read_entries

PALETTE = (
    "#19d24b", "#e628e6", "#ffc814", "#1e78ff", "#ff3c28", "#14e6e6", "#ff8c1e", "#8c46ff", "#0a7832", "#c8f050",
    "#96d2ff", "#ff96b4", "#a01446", "#1e28b4", "#a06428", "#0a8c96", "#f0e6be", "#641e82", "#828c14", "#b4a0f0",
)  # fmt: skip


@dataclass(frozen=True)
class Query:
    name: str
    phrases: tuple[str, ...]
    color: tuple[int, int, int]


Vocabulary: TypeAlias = tuple[Query, ...]
Queries: TypeAlias = str | Sequence[str] | Mapping[str, Any] | Sequence[Query]


def no_label(query_count: int) -> int:
    """The id of a pixel that matches no query."""
    return 255 if query_count <= 255 else 65535


def load_queries(queries: Queries) -> Vocabulary:
    """As `parse_queries`, but a name such as words.yaml or words.txt is read as a file. Never for a topic's text."""
    if not names_a_vocabulary_file(queries):
        return parse_queries(queries)
    path = Path(str(queries).strip()).expanduser()
    entries = read_entries(path)
    with naming(path):
        return parse_queries(entries)


def parse_queries(queries: Queries) -> Vocabulary:
    """Words split by commas, a list, or a mapping of names to phrases, the last two also as JSON. Opens no file."""
    entries = _unwrapped(_from_text(queries) if isinstance(queries, str) else queries)
    if not isinstance(entries, Iterable) or isinstance(entries, bytes | set):
        raise SenseError(f"queries must be text, a list or a mapping, not {type(entries).__name__}")
    pairs = list(entries.items()) if isinstance(entries, Mapping) else [(entry, None) for entry in entries]
    _check_count(len(pairs))
    vocabulary = tuple(
        name if isinstance(name, Query) else _query(index, name, value) for index, (name, value) in enumerate(pairs)
    )
    _check_count(sum(len(query.phrases) for query in vocabulary))
    _check_unique(query.name for query in vocabulary)
    return vocabulary


def _unwrapped(entries: Any) -> Any:
    """What a `queries` key holds. With `phrases` or `color` under it, it is an entry like any other."""
    keys = [key for key in entries if str(key).strip().lower() == "queries"] if isinstance(entries, Mapping) else []
    if not keys:
        return entries
    inner = entries[keys[0]]
    if isinstance(inner, Mapping) and {str(key).strip().lower() for key in inner} & {"phrases", "color", "colour"}:
        return entries
    if other := next((key for key in entries if key != keys[0]), None):
        raise SenseError(f"{other!r:.40} stands beside 'queries'; put it under that key, or remove it")
    return _from_text(inner) if isinstance(inner, str) else inner or ()


def _from_text(text: str) -> Any:
    if len(text) > MAX_QUERY_CHARACTERS:
        raise SenseError(f"the queries are {len(text):,} characters long; the limit is {MAX_QUERY_CHARACTERS:,}")
    text = text.replace("\ufeff", "").strip()
    if not text.startswith(("[", "{")):
        if re.search(r'[\[{]\s*"', text):
            raise SenseError("the queries hold JSON after other text; send the JSON alone")
        return [part for part in re.split(r"[,\uff0c\r\n]", text) if part.strip()]
    depth = 0
    for bracket in re.findall(r'"(?:[^"\\]|\\.)*"?|([\[\]{}])', text):
        depth += (bracket in ("[", "{")) - (bracket in ("]", "}"))
        if depth > MAX_NESTING:
            raise SenseError(f"the queries' JSON is nested past the limit of {MAX_NESTING} levels")
    try:
        return json.loads(text, object_pairs_hook=_unique_object, parse_int=str, parse_float=str)
    except json.JSONDecodeError as error:
        raise SenseError(f'the queries start as JSON but are not ({error}); write ["road", "car"]') from None


def _unique_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    _check_unique(name for name, _ in pairs)
    return dict(pairs)


def _query(index: int, name: Any, value: Any) -> Query:
    name, color = _clean(name, f"query {index + 1}"), None
    if isinstance(value, Mapping):
        fields = {str(key).strip().lower().replace("colour", "color"): item for key, item in value.items()}
        if unknown := sorted(fields.keys() - {"phrases", "color"}):
            raise SenseError(f"{name!r} has the unknown key {unknown[0]!r:.40}; the keys are 'phrases' and 'color'")
        value, color = fields.get("phrases"), fields.get("color")
    phrases = value if isinstance(value, list | tuple) else [value]
    phrases = [phrase for phrase in phrases if phrase not in (None, "")] or [name]
    _check_count(len(phrases))
    cleaned = dict.fromkeys(_clean(phrase, f"a phrase of {name!r}").lower() for phrase in phrases)
    return Query(name, tuple(cleaned), _palette(index) if color is None else _color(name, color))


def _clean(text: Any, what: str) -> str:
    if not isinstance(text, str):
        raise SenseError(f"{what} must be text, not {type(text).__name__}")
    if len(text) > MAX_PHRASE_CHARACTERS:
        raise SenseError(f"{what} is {len(text)} characters long; the limit is {MAX_PHRASE_CHARACTERS}")
    text = " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())
    if not text:
        raise SenseError(f"{what} is empty")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in text):
        raise SenseError(f"{what} holds a control character or broken Unicode: {text!a:.60}")
    return text


def _color(name: str, color: Any) -> tuple[int, int, int]:
    try:
        red, green, blue = map(int, ImageColor.getrgb(color.strip()) if isinstance(color, str) else color)
        if all(0 <= channel <= 255 for channel in (red, green, blue)):
            return red, green, blue
    except (ValueError, TypeError):
        pass
    raise SenseError(f'the color of {name!r} must be a name, "#rrggbb" in quotes, or three numbers from 0 to 255')


def _palette(index: int) -> tuple[int, int, int]:
    # Each further round through the colours is darker or lighter.
    shade = (0, -0.4, 0.5, -0.2, 0.25)[index // len(PALETTE) % 5]
    channels = ImageColor.getrgb(PALETTE[index % len(PALETTE)])
    red, green, blue = (round(value + shade * (255 - value if shade > 0 else value)) for value in channels)
    return red, green, blue


def _check_count(count: int) -> None:
    if count > MAX_PHRASES:
        raise SenseError(f"there are {count} queries or phrases; the limit is {MAX_PHRASES}")


def _check_unique(names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise SenseError(f"{name!r:.60} is given twice")
        seen.add(name.casefold())
