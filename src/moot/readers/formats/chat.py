"""Lists of messages, bare or wrapped: OpenAI's, AG2's, LangChain's and Who&When's. Step n is message n."""

from moot.readers.containers import Record, Source
from moot.readers.content import Message
from moot.readers.labels import LABEL_KEYS
from moot.readers.messages import message_of
from moot.readers.outcomes import outcome_in
from moot.readers.transcript import Transcript
from moot.readers.values import first, mapping, sequence, text, word

_LISTS = ("messages", "history", "chat_history", "traj", "trajectory", "conversation", "conversations", "turns")


def read(record: Record, source: Source) -> list[Transcript] | None:
    wrapper = mapping(record.value)
    items = sequence(first(wrapper, *_LISTS) or record.value)
    messages = [message_of(item, source.agent_key) for item in items]
    if not any(messages):
        return None
    run = Transcript(
        "who-and-when" if "history" in wrapper and "question" in wrapper else "messages",
        id=word(first(wrapper, "id", "run_id", "question_ID", "task_id")),
        task=text(first(wrapper, "question", "task")),
        passed=outcome_in(wrapper),
        label={key: wrapper[key] for key in LABEL_KEYS if key in wrapper},
    )
    for number, message in enumerate(messages):
        run.add_whole(message or Message("assistant"), source_id=(message and message.id) or f"message {number}")
    return [run]
