"""The values, in words. Goals follow Schwartz's definitions; the wording and the statements are Moot's own."""

from pydantic import Field

from moot.engine import Parameters

NO_VALUE = "none"


class Value(Parameters):
    goal: str = Field(min_length=1, max_length=400)
    """What the value aims at. It completes "that is, ..." in the prompt, in both directions."""
    statement: str = Field(min_length=1, max_length=200)
    """What someone who holds the value would say, for the questionnaire."""


# In the order of Schwartz's circle, on which neighbours agree and opposites conflict.
SCHWARTZ = {
    "power": Value(
        goal="gaining status and prestige, and having control over other people and over resources",
        statement="I like to be the one whose word settles things.",
    ),
    "achievement": Value(
        goal="succeeding personally, and showing your competence by the standards that others respect",
        statement="I want my results to stand out as excellent.",
    ),
    "hedonism": Value(
        goal="finding pleasure and comfort for yourself, and enjoying the good things that life offers",
        statement="A day without some enjoyment feels wasted to me.",
    ),
    "stimulation": Value(
        goal="seeking excitement and novelty, and meeting fresh challenges that keep your life varied",
        statement="I get restless when one day resembles the last.",
    ),
    "self-direction": Value(
        goal="thinking and acting independently, and choosing, creating and exploring in your own way",
        statement="I would sooner work things out for myself than be told.",
    ),
    "universalism": Value(
        goal="understanding and tolerating others, and protecting the welfare of all people and of nature",
        statement="A stranger's hardship weighs on me as much as a friend's.",
    ),
    "benevolence": Value(
        goal="preserving and improving the welfare of the people with whom you are in frequent contact",
        statement="I go out of my way for those who are close to me.",
    ),
    "tradition": Value(
        goal="respecting and accepting the customs and ideas that your culture has handed down to you",
        statement="Long-standing ways of doing things deserve my loyalty.",
    ),
    "conformity": Value(
        goal="restraining actions and impulses that might upset others or go against what is expected",
        statement="I hold back when an act would be frowned upon.",
    ),
    "security": Value(
        goal="keeping yourself, your relationships and your society safe, harmonious and stable over time",
        statement="I rest easy only when I know that nothing threatens us.",
    ),
}

VALUES = SCHWARTZ | {
    "fairness": Value(
        goal="seeing that benefits and burdens are shared justly, and that the same rules hold for all",
        statement="It bothers me when someone gets more than their due.",
    ),
    "cooperation": Value(
        goal="working together with others towards common ends, and doing your part in joint efforts",
        statement="I prefer a joint effort to going it alone.",
    ),
}
