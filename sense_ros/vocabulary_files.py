"""A vocabulary file's entries, from YAML, JSON, or a word a line."""

import csv
import re
from pathlib import Path
from textwrap import dedent
from typing import Any

from sense_ros.errors import SenseError
from sense_ros.files import parse_yaml, read_text
from sense_ros.limits import MAX_YAML_BYTES

_SUFFIXES = (".yaml", ".yml", ".json", ".txt", ".csv", ".names")
_REMARK = re.compile(r"(^|\s)#.*|^(---|\.\.\.)\s*$|^%YAML.*|^sep=.$|^```\w*$")
_STRUCTURE = re.compile(r"^\s*(- |[\[{|>])|:(\s|$)")
_COLUMN_TITLE = re.compile(r"(class|label|name|word|quer(y|ie))e?s?([ _]name)?", re.IGNORECASE)
_NULLS = ("null", "Null", "NULL", "~")


def names_a_vocabulary_file(queries: object) -> bool:
    return isinstance(queries, str) and queries.strip().lower().endswith(_SUFFIXES)


def read_entries(path: Path) -> Any:
    text = read_text(path, MAX_YAML_BYTES).replace("\xa0", " ")  # as pasted from a web page
    lines = [kept for line in text.splitlines() if (kept := _REMARK.sub("", line).rstrip())]
    if len(lines) > 1 and lines[0].lower() == "queries:" and not any(map(_STRUCTURE.search, lines[1:])):
        lines = lines[1:]
    is_quoted_yaml = len(lines) == 1 and lines[0][0] in "\"'" and path.suffix.lower() in (".yaml", ".yml")
    if not (is_quoted_yaml or any(map(_STRUCTURE.search, lines))):
        return _words(lines, path)  # YAML would join the lines into one phrase
    content = parse_yaml(dedent(text), path, all_text=True)
    if isinstance(content, dict) and len(content) > 1 and all(str(value).isdecimal() for value in content.values()):
        raise SenseError(f"{path} gives its names numbers, which would be searched for; list the names alone")
    return _without_nulls(content or "")


def _words(lines: list[str], path: Path) -> list[str]:
    if len(lines) > 1 and all(re.match(r'\W*\d+"?[\s,;.)]+\S', line) for line in lines[1:]):
        raise SenseError(f"{path} numbers its lines, and the numbers would be searched for; list the words alone")
    if cramped := next((line for line in lines if re.search(r"[^\W\d]:\S", line)), ""):
        raise SenseError(f"{path} has {cramped!r:.40}; put a space after the colon, if phrases follow it")
    try:
        cells = csv.reader((re.sub("[;\t，]", ",", line) + "\n" for line in lines), skipinitialspace=True)
        rows = [words for row in cells if (words := [word.strip() for word in row if word.strip()])]
    except csv.Error as error:
        raise SenseError(f"{path} is no list of words: {error}") from None
    if path.suffix.lower() == ".csv" and len(rows) > 1:
        if any(len(row) > 1 for row in rows):
            raise SenseError(f"{path} is a table; keep only the column of words")
        rows = rows[1:] if _COLUMN_TITLE.fullmatch(rows[0][0]) else rows
    return [word for row in rows for word in row]


def _without_nulls(content: Any, levels: int = 3) -> Any:
    """Where phrases belong, `null` means none. As a name it is a word."""
    if isinstance(content, list):
        return [row for row in content if row and row != "~"]
    if isinstance(content, dict) and levels:
        return {key: None if value in _NULLS else _without_nulls(value, levels - 1) for key, value in content.items()}
    return content
