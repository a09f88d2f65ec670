"""Whether a run passed, in the ways that logs say it."""

from moot.readers.values import Json, first, mapping, text

_KEYS = ("passed", "is_correct", "is_corrected", "correct", "success", "resolved", "won", "outcome", "reward")
_HOLDERS = ("metadata", "info", "extra", "result", "reward_info")
_WORDS = {
    **dict.fromkeys(("true", "yes", "pass", "passed", "success", "succeeded", "correct", "resolved", "c"), True),
    **dict.fromkeys(("false", "no", "fail", "failed", "failure", "incorrect", "unresolved", "i", "p", "n"), False),
}


def outcome_in(*records: Json) -> bool | None:
    for holder in (*records, *(mapping(record.get(key)) for record in records for key in _HOLDERS)):
        for passed in (*(as_outcome(holder.get(key)) for key in _KEYS), _outcome_of_score(holder)):
            if passed is not None:
                return passed
    return None


def _outcome_of_score(holder: Json) -> bool | None:
    """A score of 1 is full marks or the worst of five, so it passes only where the log gives the highest mark."""
    score, best = _number(holder.get("score")), _number(first(holder, "max_score", "maxScore", "out_of"))
    if score is None:
        return as_outcome(holder.get("score"))
    if best:
        return as_outcome(score / best)
    return None if score == 1 else as_outcome(score)


def _number(value: object) -> float | None:
    try:
        return None if isinstance(value, bool) else float(text(value))
    except ValueError:
        return None


def outcome_of_scores(scores: Json) -> bool | None:
    """From a tracing tool's named scores, of which most (toxicity, latency) are no outcome."""
    return outcome_in({name.lower().removesuffix("ness"): value for name, value in scores.items()}) if scores else None


def as_outcome(value: object) -> bool | None:
    """Only full marks pass. A number outside 0 to 1 is on a scale that Moot cannot know."""
    if isinstance(value, str):
        try:
            value = float(value)
        except ValueError:
            return _WORDS.get(str(value).strip().lower())
    return value == 1 if isinstance(value, int | float) and 0 <= value <= 1 else None
