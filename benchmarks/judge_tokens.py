"""How much `trace-back` sends for a log. Give it a folder of logs, such as Who&When's hand-crafted ones.

Tokens are counted with GPT-2's tokeniser, which makes more of them than today's do. No model is called.
"""

import asyncio
import json
import sys
from statistics import fmean
from types import SimpleNamespace

from moot.blame.methods.judges import Judge, judge_log
from moot.blame.methods.ranker import Ranker
from moot.models import Reply
from moot.readers import log_files, read

# About as long as a capable model's reasoning, since the second prompt quotes it.
REASONING = "The agent went on from a result that it had not checked. " * 30


class Listener:
    """Stands where the models would, and keeps what is sent."""

    def __init__(self):
        self.sent = []
        self.journal = SimpleNamespace(recall=lambda call: asyncio.sleep(0))

    async def ask(self, model, request, call):
        self.sent += [message["content"] for message in request.messages()]
        known = {"reason": REASONING, "suspects": [0], "step": 0, "quote": ""}
        return Reply(json.dumps({field: known[field] for field in request.answer_type.model_fields}))


def main(folder):
    from tokenizers import Tokenizer

    tokeniser, ranker, sent, whole = Tokenizer.from_pretrained("openai-community/gpt2"), Ranker.load(), [], []
    for trace in (trace for file in log_files([folder]) for trace in read(file)):
        listener = Listener()
        asyncio.run(judge_log("trace-back", listener, Judge("none:none"), trace, ranker.rank(trace)))
        sent.append(sum(len(tokeniser.encode(text)) for text in listener.sent))
        whole.append(sum(len(tokeniser.encode(step.text)) for step in trace.steps))
    print(f"{len(sent)} logs of {fmean(whole):,.0f} tokens on average")
    print(f"trace-back sends {fmean(sent):,.0f} for the mean log (target 25,000), and at most {max(sent):,}")


if __name__ == "__main__":
    if sys.argv[1:]:
        main(sys.argv[1])
    else:
        print("Skipped: it needs a folder of logs as its argument, and the extra `local`.")
