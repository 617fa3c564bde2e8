"""The names by which a header gives a column its role."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

_LABELS = "label class answer category choice response"
_TRUTHS = "truth truelabel gold goldlabel groundtruth"
# A name yields to those in an earlier group. Two names of one group are a question for the user.
_GROUPS = {
    "source": ["source src sourceid sourcenode fromid fromnode fromnodeid startid", "from"],
    "target": ["target dst targetid targetnode toid tonode tonodeid endid", "to dest destination"],
    "weight": ["weight weights edgeweight"],
    "vertex": ["vertex", "task node item vertexid nodeid itemid taskid", "id"],
    "label": [_LABELS, _TRUTHS],
    "worker": [
        "worker workerid assignmentworkerid annotator annotatorid performer rater",
        "workername annotatorname raterid labeler labeller coder judge",
    ],
    "gold": [_TRUTHS, _LABELS],
    "prediction": ["prediction predicted pred predictedlabel predictedclass", _LABELS],
    "text": ["text", "message body content sentence review tweet comment document abstract"],
    "price": ["price cost"],
}
NAMES = {role: [set(group.split()) for group in groups] for role, groups in _GROUPS.items()}
ROLE_NAMES = {name for groups in NAMES.values() for group in groups for name in group}
# Columns by which exports tell their answers apart, and mark those that do not count.
ANSWER_IDS = ("annotationid", "assignmentid", "assignmentassignmentid", "answerid", "judgmentid")
VOID_FLAGS = ("wascancelled", "tainted", "rejected")
# pandas and R give these names to row numbers.
UNNAMED = {"", "index", "unnamed0"}
_ID_WORDS = (
    "account author child cited citing doc document end follower followee friend head name page "
    "paper parent person product protein receiver recipient sender start tail topic user"
)
ID_NAMES = set(_ID_WORDS.split()).union(*NAMES["vertex"])
# Neo4j writes `:START_ID(Person)` and `weight:float`, and people write `price (EUR)`.
_NOT_THE_NAME = re.compile(r"(?<=.)\(.*\)$|(?<=.):(int|long|float|double|string)$|[\W_]")


@lru_cache(maxsize=100_000)
def name_key(name: str) -> str:
    """Return a column's name without its letter case, spaces, punctuation and type."""
    return _NOT_THE_NAME.sub("", name.casefold().strip())


def matches(header: Sequence[str], role: str, named: str | None = None) -> list[int]:
    """Return the positions that bear the user's name for `role`, else its best usual names."""
    keys = list(map(name_key, header))
    if named is not None:
        exact = [at for at, name in enumerate(header) if name == named]
        return exact or [at for at, key in enumerate(keys) if key == name_key(named)]
    # Label Studio's `id` is its own counter, which could pass for numbered items.
    groups = NAMES[role][:2] if "annotationid" in keys else NAMES[role]
    found = ([at for at, key in enumerate(keys) if key in group] for group in groups)
    return next(filter(None, found), [])


def names_roles(cells: Sequence[str], roles: Sequence[str], named: Mapping[str, str]) -> bool:
    """Tell whether a row names a column for each of `roles`, by a usual name or the user's."""
    return all(matches(cells, r) or matches(cells, r, str(named.get(r) or r)) for r in roles)


def steers_labels(name: str, named: Mapping[str, str]) -> bool:
    """Tell whether a column of this name would bear on how a table of labels is read."""
    roles = "label", "gold", "worker"
    keys = {"vertex", "gain", "nlabels", "status", "assignmentstatus", *ANSWER_IDS, *VOID_FLAGS}
    keys = keys.union(*(group for role in roles for group in NAMES[role]))
    keys |= {name_key(named[role]) for role in roles if named.get(role)}
    return name_key(name) in keys or name_key(name).rstrip("0123456789") in keys


def may_hold_ids(name: str) -> bool:
    """Tell whether a column is named as ids often are: `paper`, `tweet_id`."""
    return name_key(name) in ID_NAMES or bool(re.search(r"([\W_][iI]|[a-z]I)[dD]$", name))


def option(role: str) -> str:
    """Return the words that tell a user how to name the column of `role`."""
    return f"--{role}-column (in Python, columns=)"
