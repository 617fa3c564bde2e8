"""Which column plays which role, and whether a row is a header."""

import re
from collections.abc import Collection, Mapping, Sequence

from .cells import examples

# The names that each role goes by, best first.
_NAMES = {
    "source": "source src from sourceid sourcenode fromid fromnode fromnodeid startid",
    "target": "target dst to targetid targetnode toid tonode tonodeid endid dest destination",
    "vertex": "vertex task node item vertexid nodeid itemid taskid id",
    "label": "label class answer category choice truth truelabel",
    "worker": "worker workerid assignmentworkerid annotator annotatorid performer rater",
}
ALIASES = {role: names.split() for role, names in _NAMES.items()}
_OTHER_NAMES = (
    "account author child cited citing doc document end follower followee friend head name page "
    "paper parent person product protein receiver recipient sender start tail topic user"
)
_HEADER_WORDS = set(_OTHER_NAMES.split()).union(*ALIASES.values())


def name_key(name: object) -> str:
    """A column's name without its letter case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", str(name).casefold())


def check_roles(named: Mapping[str, str]) -> None:
    """Refuse a `columns` mapping with a role that does not exist."""
    if unknown := set(named) - set(ALIASES):
        raise ValueError(f"columns has no role {examples(unknown)}; use {', '.join(ALIASES)}")


def find_columns(
    header: Sequence[object], roles: Sequence[str], named: Mapping[str, str]
) -> dict[str, int]:
    """The position of each role that `header` has: under the user's name, else a usual one."""
    keys = [name_key(name) for name in header]
    found: dict[str, int] = {}
    for role in sorted(roles, key=lambda role: role not in named):
        names = [name_key(named[role])] if role in named else ALIASES[role]
        if role not in named and "annotationid" in keys:
            # Label Studio's `id` is its own counter, which could pass for numbered vertices.
            names = [name for name in names if name != "id"]
        free = [at for at in range(len(keys)) if at not in found.values()]
        matches = [at for name in names for at in free if keys[at] == name]
        exact = [at for at in matches if str(header[at]) == str(named.get(role))]
        if len(matches) > 1 and header[matches[0]] == header[matches[1]]:
            raise ValueError(f"two columns are called {header[matches[0]]!r}; rename one")
        if matches:
            found[role] = (exact or matches)[0]
    return found


def has_columns(header: Sequence[object], *names: str) -> bool:
    """Whether `header` has all these very names, however they are typed."""
    return set(map(name_key, names)) <= set(map(name_key, header))


def may_hold_ids(name: object) -> bool:
    """Whether a column is named as ids often are: `paper`, `tweet_id`."""
    return name_key(name) in _HEADER_WORDS or name_key(name).endswith("id")


def missing_column(where: str, header: Sequence[object], role: str, name: str | None) -> ValueError:
    """The error for a table in which no column plays `role`."""
    fix = f"Call one '{role}', or name it with --{role}-column (in Python, columns=)"
    return ValueError(
        f"{where} has no column '{name or role}', only {examples(header, 40)}"
        + ("" if name else f". {fix}")
    )


def _shape(text: str) -> str:
    return "a" if len(text) == 1 and text.isalpha() else re.sub(r"\d+", "0", text)


def is_header(first: Sequence[str], below: Sequence[Collection[str]]) -> bool | None:
    """Whether a first row without the usual names is a header; None if nothing tells.

    `below` holds, for each of its cells, the values that it would be one of if it were data.
    """
    pairs = list(zip(first, below, strict=True))
    if list(first) == ["0", "1"] and len(below[0]) and not any(map(str.isdigit, below[0])):
        return True  # what pandas calls columns that have no names
    if not all(re.fullmatch(r"[^\W\d][^\d@/]*[012]?", cell) for cell in first):
        return False
    if any(cell in values for cell, values in pairs):
        return False
    if all(_shape(cell) in map(_shape, values) for cell, values in pairs):
        return False
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", " ".join(first))
    if _HEADER_WORDS.intersection(map(str.lower, words)):
        return True
    if not any(len(values) for values in below):
        return False
    if any(len(values) and all("0" in _shape(value) for value in values) for values in below):
        return True
    return None
