import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sense_ros import SenseError
from sense_ros.queries import load_queries, parse_queries

WORDS = st.lists(st.from_regex(r"[a-zé]{1,8}( [a-z]{1,8})?", fullmatch=True), min_size=1, max_size=30, unique=True)


@given(WORDS)
def test_every_spelling_of_a_list_means_the_same(words):
    clean = parse_queries(words)
    assert [query.name for query in clean] == words
    untidy = "\ufeff " + unicodedata.normalize("NFD", " ,\r\n".join(words)).replace(" ", "  ") + ",,"
    for text in (", ".join(words), untidy, json.dumps(words), json.dumps(dict.fromkeys(words)), clean):
        assert parse_queries(text) == clean
    assert [query.phrases for query in parse_queries([word.upper() for word in words])] == [q.phrases for q in clean]


@given(
    st.text()
    | st.recursive(
        st.none() | st.integers() | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["a", "color", "phrases"]), inner),
        max_leaves=8,
    ).map(json.dumps)
)
def test_any_text_is_parsed_or_refused_in_one_line(text):
    try:
        assert all(query.name and query.phrases for query in parse_queries(text))
    except SenseError as error:
        assert "\n" not in str(error)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("car, Car", "twice"),
        ('{"car": "a", "car": "b"}', "twice"),
        ('["car", ""]', "query 2 is empty"),
        ("[road, car]", "JSON"),
        ('// mine\n["road", "car"]', "JSON alone"),
        ("[" * 5000, "nested"),
        ("x" * 401, "limit is 400"),
        (",".join(f"w{index}" for index in range(1001)), "limit is 1000"),
        ("a," * 60000, "limit is 100,000"),
        ('{"car": {"color": "plaid"}}', "color of 'car'"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(SenseError, match=cause):
        parse_queries(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_vocabulary_file_sets_phrases_and_colours(tmp_path, encoding):
    path = tmp_path / "my words.YAML"
    path.write_bytes('null:\r\n\r\ncafé: {Phrases: [bar, Diner], colour: "#ff0000"}\r\n747: jet\r\n'.encode(encoding))
    vocabulary = load_queries(str(path))
    assert [(query.name, query.phrases) for query in vocabulary] == [
        ("null", ("null",)),
        ("café", ("bar", "diner")),
        ("747", ("jet",)),
    ]
    assert vocabulary[1].color == (255, 0, 0)
    assert [query.name for query in parse_queries(str(path))] == [str(path)]


def test_deep_yaml_is_refused(tmp_path):
    (path := tmp_path / "deep.yaml").write_text("[" * 300 + "]" * 300)
    with pytest.raises(SenseError, match="depth"):
        load_queries(str(path))


@given(
    words=WORDS.filter(lambda words: not {"queries", "query", "class", "label", "name", "word"} & set(words)),
    layout=st.sampled_from(
        [
            ("txt", "", "{}"),
            ("TXT", "\ufeff# mine\n\n", " {}  # one\n"),
            ("csv", "", '"{}";;'),
            ("csv", "sep=;\nClass name\n", "{}"),
            ("yaml", "", "{}:\xa0null"),
            ("yaml", "---\n", "{}"),
            ("yaml", "", "{}: null"),
            ("yml", "", "{}: {{phrases: ~, color: null}}"),
            ("yaml", "queries:\n", "  - {}"),
            ("yaml", "Queries:\n", "  {}: ~"),
            ("yaml", "queries:\n", "  {}"),
            ("txt", "", "- {}"),
            ("txt", "```text\n", "{}"),
        ]
    ),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_every_layout_of_a_file_means_its_words(tmp_path_factory, words, layout, newline):
    suffix, start, line = layout
    path = tmp_path_factory.getbasetemp() / f"words.{suffix}"
    path.write_text(start + "\n".join(map(line.format, words)), encoding="utf-8", newline=newline)
    assert load_queries(str(path)) == parse_queries(words)


@pytest.mark.parametrize("text", ["road, car", '"road, car"', "queries: road, car", '{"queries": ["road", "car"]}'])
def test_a_file_of_one_line(tmp_path, text):
    (path := tmp_path / "words.yaml").write_text(text)
    assert load_queries(str(path)) == parse_queries("road, car")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "cannot read"),
        ("0 road\n1 car\n", "numbers its lines"),
        ("road: 0\ncar: 1\n", "gives its names numbers"),
        ("queries: [road]\nthreshold: 0.3\n", "'threshold' stands beside 'queries'"),
        ("road\ncar: van\n", "not valid YAML"),
        ("road:null\nvehicle:[car, van]\n", "a space after the colon"),
    ],
)
def test_an_unclear_file_is_refused_and_no_topic_opens_one(tmp_path, text, cause):
    path = tmp_path / "words.txt"
    if text:
        path.write_text(text)
    with pytest.raises(SenseError, match=cause):
        load_queries(str(path))
    assert [query.name for query in parse_queries(str(path))] == [str(path)]


def test_a_tables_other_columns_are_not_searched_for(tmp_path):
    (path := tmp_path / "words.csv").write_text("road,grey\ncar,red\n")
    with pytest.raises(SenseError, match="is a table"):
        load_queries(str(path))
