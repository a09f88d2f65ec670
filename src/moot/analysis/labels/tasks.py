"""What a model is to be asked about a study's episodes: a game's labellings, and questions."""

from moot.analysis.labels.items import LabelTask
from moot.analysis.labels.labelling_task import LabellingTask
from moot.analysis.labels.question_task import QuestionTask
from moot.analysis.labels.state import episodes_to_label
from moot.errors import InputError
from moot.study.archive import Archive


def label_tasks(archive: Archive) -> list[LabelTask]:
    """All that can be labelled in the study, or an error with the reason why nothing can."""
    found: list[LabelTask] = []
    for game, facts in archive.plan.games.items():
        if episodes := episodes_to_label(archive, game):
            rules = type(archive.game(episodes[0]))
            found += [LabellingTask(archive, game, each, rules) for each in rules.labellings]
            found += [QuestionTask(archive, game, each, rules) for each in facts.questions.values()]
    if not (found := [task for task in found if task.episodes]):
        raise InputError(nothing_to_label(archive))
    return found


def nothing_to_label(archive: Archive) -> str:
    if any(facts.labelled_metrics for facts in archive.plan.games.values()):
        reason = "only complete episodes with a player that is not scripted have words to read"
    else:
        reason = f"no metric of {' or '.join(archive.plan.games)} needs labels"
    return f"{archive.path} has nothing to label: {reason}. A study can ask its own [questions.NAME]."
