"""The tokens that questions and answers add to those of instructions.

Checkpoints depend on their order. A backbone has words of its own, and takes only the `MARKS`.
"""

import re

BINS = 256
END = "<end>"
MARKS = (END, *(f"<{number}>" for number in range(BINS)))
_WORDS = (
    *"0123456789-.,[]?",
    *("what", "where", "is", "next", "in", "the", "motion", "subgoal", "object", "frame", "base"),
    *("move", "up", "down", "right", "left", "forward", "backward", "cm"),
    *("roll", "pitch", "back", "yaw", "counterclockwise", "clockwise", "degrees"),
    *("open", "close", "gripper"),
)
TOKENS = (*MARKS, *_WORDS)
NUMBERS = {token: number for number, token in enumerate(TOKENS)}
MARK = re.compile(r"(<\w+>)")
WORD = re.compile(r"[a-z]+|\S")
