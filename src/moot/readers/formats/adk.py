"""The events of Google's Agent Development Kit, as a session or a run gives them."""

from moot.readers.content import LogMessage
from moot.readers.values import Json, dig, first, text, word


def messages_in(event: Json) -> list[LogMessage] | None:
    if "author" not in event or not (
        dig(event, "content", "parts") or event.keys() & {"invocationId", "invocation_id"}
    ):
        return None
    if event.get("partial"):  # a later event repeats the chunks whole
        return []
    author = word(event["author"])
    message = LogMessage("user" if author == "user" else "assistant", author, id=word(event.get("id")))
    message.add(dig(event, "content", "parts"))
    if error := first(event, "errorMessage", "error_message", "errorCode", "error_code"):
        message.say(text(error))
        message.error = True
    return [message]
