"""The co-training objectives: questions that the vision-language stream answers in words."""

from enum import StrEnum


class Objective(StrEnum):
    LANGUAGE_GRIPPER = "language_gripper"
    LANGUAGE_MIXED = "language_mixed"
    SUBGOAL = "subgoal"
    BOUNDING_BOX = "bounding_box"
