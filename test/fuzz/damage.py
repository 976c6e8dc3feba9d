"""Strategies that take a good sample, and spoil it in a few places."""

import copy
import io
import json
import math
import zipfile

import yaml
from hypothesis import strategies as st

NUMBERS = 0, -1, 1, 2, 0.5, 1e-9, 1e-300, 1e9, 1e308, 2**31, 2**63, 10**30, math.inf, math.nan
TEXTS = "", " ", "a", "0", "-", "é", "\0", "\n", "=1", "'", "{", "{0}", "../a", "~a", "a" * 300
VALUES = st.sampled_from([*NUMBERS, *TEXTS, None, True, [], [0], [[]], {}, {"a": 1}, [0.0] * 6])
MARKS = st.sampled_from(
    [
        *(bytes([mark]) for mark in b"\0\xff\r\n\t \"',;:#-.[]{}<>&*!|%?09"),
        *(f"!!{tag} ".encode() for tag in ("int", "float", "bool", "timestamp", "binary", "set")),
        *(b"1e999", b"2027-13-01", b"1:" * 200 + b"1.0", b"9" * 5000, b"<<: ", b'"\\ud800"'),
    ]
)


@st.composite
def damaged_bytes(draw, sample):
    data = bytearray(sample)
    for _ in range(draw(st.integers(1, 3))):
        start, other = (draw(st.integers(0, len(data))) for _ in range(2))
        new = draw(MARKS | st.binary(max_size=4) | st.just(data[other : other + 40]))
        data[start : start + draw(st.sampled_from([0, 1, len(new), 8, len(data)]))] = new
    return bytes(data)


@st.composite
def damaged_tree(draw, sample, values=VALUES):
    """Nested dictionaries and lists, with entries replaced, removed or repeated."""
    tree = copy.deepcopy(sample)
    for _ in range(draw(st.integers(1, 2))):
        if not (places := list(_places(tree))):
            break
        parent, key = places[draw(st.integers(0, len(places) - 1))]
        change = draw(st.sampled_from(["replace", "replace", "replace", "remove", "repeat"]))
        if change == "replace":
            parent[key] = copy.deepcopy(draw(values))
        elif change == "remove":
            del parent[key]
        elif isinstance(parent, list):
            parent.append(copy.deepcopy(parent[key]))
        else:
            parent[f"{key}2"] = copy.deepcopy(parent[key])
    return tree


def damaged_json(sample):
    trees = damaged_tree(json.loads(sample)).map(lambda tree: json.dumps(tree).encode())
    return damaged_bytes(sample) | trees


def damaged_yaml(sample):
    trees = damaged_tree(yaml.safe_load(sample)).map(lambda tree: yaml.safe_dump(tree).encode())
    return damaged_bytes(sample) | trees


@st.composite
def damaged_zip(draw, sample):
    """A sound archive, with one member damaged."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sample)) as old, zipfile.ZipFile(file, "w") as new:
        chosen = draw(st.sampled_from(old.namelist()))
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, draw(damaged_bytes(content)) if name == chosen else content)
    return file.getvalue()


def _places(tree):
    for key in tree if isinstance(tree, dict) else range(len(tree)):
        yield tree, key
        if isinstance(tree[key], dict | list):
            yield from _places(tree[key])
