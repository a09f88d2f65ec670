"""How much `trace-back` sends beside `all-at-once`. Give it a folder of logs, such as Who&When's hand-crafted ones.

Tokens are counted with GPT-2's tokeniser, which makes more of them than today's do, and at four characters each.
No model is called. Whether a judge asks to read again is its own choice, so both ends are measured.
"""

import asyncio
import json
import re
import sys
from types import SimpleNamespace

from moot.blame.methods.judges import Judge, judge_log
from moot.models import Reply
from moot.readers import log_files, read

# About as long as a capable model's reasoning, since the second prompt quotes it.
REASONING = "The agent went on from a result that it had not checked. " * 15
ANSWER = {"reason": REASONING, "finding": "agent error", "step": 0, "quote": "", "certain": False, "others": []}
ANSWER |= {"summary": REASONING[:200], "kind": "other", "fix": REASONING[:150]}


class Listener:
    """Stands where the models would, and keeps what is sent and answered."""

    def __init__(self, agent, rereads):
        self.texts, self.agent, self.rereads = [], agent, rereads
        self.journal = SimpleNamespace(recall=lambda call: asyncio.sleep(0))

    async def ask(self, model, request, call):
        sent = [message["content"] for message in request.messages()]
        steps = sent[-1].split("\n\nStep ")[1:]
        cut = [int(step.split(",")[0]) for step in steps if re.search(r"left out]|\[…]", step)]
        known = ANSWER | {"agent": self.agent, "read": cut[: self.rereads]}
        reply = json.dumps({field: known[field] for field in request.answer_type.model_fields})
        self.texts += [*sent, reply]
        return Reply(reply)


def exchanged(method, trace, rereads=0):
    listener = Listener(trace.steps[0].agent, rereads)
    asyncio.run(judge_log(method, listener, Judge("none:none"), trace))
    return "\n".join(listener.texts)


def main(folder):
    from tokenizers import Tokenizer

    tokeniser = Tokenizer.from_pretrained("openai-community/gpt2")
    traces = [trace for file in log_files([folder]) for trace in read(file)]

    def mean_tokens(method, rereads=0):
        texts = [exchanged(method, trace, rereads) for trace in traces]
        return sum(len(tokeniser.encode(text)) for text in texts) / len(texts), sum(map(len, texts)) / 4 / len(texts)

    whole = mean_tokens("all-at-once")
    print(f"{len(traces)} logs. all-at-once: {whole[0]:,.0f} tokens a log ({whole[1]:,.0f} at four characters each)")
    for name, rereads in (("one reading", 0), ("three steps of every cut log read again", 3)):
        own = mean_tokens("trace-back", rereads)
        print(f"trace-back, {name}: {own[0]:,.0f}, or {own[0] / whole[0]:.0%} ({own[1] / whole[1]:.0%}); target 60%")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(sys.argv[1])
    else:
        print("Skipped: it needs a folder of logs as its argument, and the extra `local`.")
