"""A Hugging Face chat model in this process, held to the answer's schema."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib.util import find_spec
from threading import Event
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from moot.errors import InputError, missing_extra
from moot.models.attempts import AttemptError
from moot.models.calls import DEFAULT_MAX_TOKENS, Reply, Request, schema_of


class LocalSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    temperature: float = Field(default=0.7, ge=0)
    max_tokens: int = Field(default=DEFAULT_MAX_TOKENS, ge=1)
    seed: int = 0
    # Small models ramble. Bounding strings and lists lets them close the object before the tokens run out.
    max_chars: int = Field(default=600, ge=1)
    max_items: int = Field(default=40, ge=1)


class LocalBackend:
    def __init__(self, repo: str) -> None:
        if not all(find_spec(module) for module in ("torch", "transformers", "llguidance")):
            raise missing_extra("local", f"local:{repo}")
        self._tokenizer, self._model, self._vocabulary = _load(repo)
        self._thread = ThreadPoolExecutor(1)
        self._closing = Event()

    async def send(self, request: Request) -> Reply:
        if request.tools:
            raise AttemptError("stop_model", "a local model cannot call tools; serve it, and use openai-chat:NAME")
        return await asyncio.get_running_loop().run_in_executor(self._thread, self._generate, request)

    async def close(self) -> None:
        self._closing.set()
        self._thread.shutdown(cancel_futures=True)

    def _generate(self, request: Request) -> Reply:
        import torch
        from llguidance import LLMatcher

        settings = LocalSettings(**request.settings)
        prompt = self._tokenizer.apply_chat_template(
            request.messages(), add_generation_prompt=True, return_tensors="pt", return_dict=True
        )["input_ids"]
        room = getattr(self._model.config, "max_position_embeddings", 10**9) - prompt.shape[1]
        if room <= 0:
            raise AttemptError("give_up", f"the prompt's {prompt.shape[1]} tokens exceed the model's context")
        if request.answer_type:
            schema = _bounded(schema_of(request.answer_type), settings)
            grammar = LLMatcher.grammar_from_json_schema(schema, defaults={"whitespace_flexible": False})
        else:
            grammar = LLMatcher.grammar_from_regex("(?s:.*)")
        matcher = LLMatcher(self._vocabulary, grammar, log_level=0)
        luck = torch.Generator().manual_seed(settings.seed)
        written: list[int] = []
        unread, memory = prompt, None
        with torch.inference_mode():
            while not (matcher.is_stopped() or self._closing.is_set()) and len(written) < min(
                room, settings.max_tokens
            ):
                output = self._model(unread.to(self._model.device), cache=memory, logits_to_keep=1)
                logits = output.logits[0, -1].float().cpu()
                allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
                logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
                odds = torch.softmax(logits / max(settings.temperature, 1e-5), dim=0)
                written.append(int(torch.multinomial(odds, 1, generator=luck)))
                matcher.consume_token(written[-1])
                unread, memory = torch.tensor([written[-1:]]), output.cache
        if matcher.is_error():
            raise AttemptError("stop_model", f"it cannot be held to the schema: {matcher.get_error()}")
        complete = matcher.is_accepting() if request.answer_type else matcher.is_stopped()
        return Reply(
            text=self._tokenizer.decode(written, skip_special_tokens=True),
            finish="stop" if complete else "truncated",
            settings=settings.model_dump(),
            input_tokens=prompt.shape[1],
            output_tokens=len(written),
        )


@cache
def _load(repo: str) -> tuple[Any, Any, Any]:
    import torch
    import transformers
    from llguidance.hf import from_tokenizer

    transformers.logging.disable_progress_bar()
    device = torch.accelerator.current_accelerator(check_available=True)
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(repo, trust_remote_code=False)
        model = transformers.AutoModelForCausalLM.from_pretrained(
            repo, dtype="auto" if device else torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise InputError(f"local:{repo} cannot be loaded: {str(error).splitlines()[0]}") from error
    if not tokenizer.chat_template:
        raise InputError(f"local:{repo} has no chat template. Choose an instruction-tuned model.")
    width = max(len(tokenizer), model.get_output_embeddings().weight.shape[0])
    return tokenizer, model.to(device or "cpu").eval(), from_tokenizer(tokenizer, n_vocab=width)


def _bounded(node: Any, settings: LocalSettings) -> Any:
    if isinstance(node, list):
        return [_bounded(item, settings) for item in node]
    if not isinstance(node, dict):
        return node
    bounded = {key: _bounded(value, settings) for key, value in node.items()}
    if node.get("type") == "string" and not {"enum", "const"} & node.keys():
        bounded["maxLength"] = min(node.get("maxLength", settings.max_chars), settings.max_chars)
    if node.get("type") in ("number", "integer"):
        # A small model can also run on in digits, on either side of the point.
        places = {"multipleOf": 0.0001} if node["type"] == "number" else {}
        bounded = {"minimum": -(10**12), "maximum": 10**12, **places, **bounded}
    if node.get("type") == "array":
        most = min(node.get("maxItems", settings.max_items), settings.max_items)
        bounded["maxItems"] = max(most, node.get("minItems", 0))
    return bounded
