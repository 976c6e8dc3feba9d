# Does also answering a question in words, in both stages, help a policy on other robots?
version: 1
protocol: strict
finding: Its average rises from 75.7 to between 77.7 and 82.3 with an objective.
variants:
  imitation alone: {paper: {average: 75.7}}
  language, gripper frame: {recipe: {cotrain: language_gripper}}
  language, mixed frames: {recipe: {cotrain: language_mixed}}
  subgoal: {recipe: {cotrain: subgoal}}
  bounding box: {recipe: {cotrain: bounding_box}}
comparisons:
  Co-training: {budget: total}
