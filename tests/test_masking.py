import html
import json
import random
import re
import string
from pathlib import Path
from urllib.parse import quote, unquote

import pytest
import uvicorn
from starlette.testclient import TestClient
from support.logs import assistant, call, user, write
from support.pages import runs_in, unpacked
from support.server import chat
from support.studies import MODEL, SMALL_SHARING, exported, play_sharing, write_study

from moot.blame.verdict import Suspect, Verdict
from moot.masking import MASK, mask_secrets, masked
from moot.models import ModelConfig
from moot.readers import read
from moot.trace import Step, Trace

SHARED = Path(__file__).parents[2] / "shared"
BODY = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8s9T0"

SPELLINGS = [
    *("«sk-ant-api03-{}»", "«sk_live_{}»", "«ghp_{}»", "«hf_{}»", "«xoxb-12-{}»", "«AIza{}»"),
    "«eyJhbGciOiJIUzI1NiJ9.{}.c2lnbmF0dXJl»",
    "«-----BEGIN RSA PRIVATE KEY-----\n{}\nab==\n-----END RSA PRIVATE KEY-----»",
    *("Authorization: Bearer «{}»", '"Authorization": "Basic «{}==»"', "x-api-key: «{}»", "API key: «{}»"),
    *("AZURE_OPENAI_KEY=«{}»", "export DB_PASSWORD='«{}»'", 'api_key  = "«{}»"', 'api_key: str = "«{}»"'),
    *('{{"token": "«{}»"}}', "{{'clientSecret': '«{}»'}}", 'os.environ["SERP_KEY"] = "«{}»"', ":token => '«{}»'"),
    *("tool --api-key «{}» -v", '["--token", "«{}»"]', '{{"name": "API_KEY", "value": "«{}»"}}'),
    *("https://me:«{}»@host/", "redis://:«{}»@host", "https://host/?a=1&key=«{}»&b=2", "Server=x;Pwd=«{}»;"),
    "connect(password=«{}»)",
]
"""Each holds one secret, between « and »."""

WRAPPINGS = [
    json.dumps,
    repr,
    html.escape,
    lambda text: json.dumps({"result": [text]}),
    lambda text: quote(text, safe=""),
    lambda text: "".join(f"\\u{ord(letter):04x}" for letter in text) if len(text) < 300 else text,
    lambda text: json.dumps(text).replace("/", "\\/").replace("-", "\\u002d"),
    lambda text: f"first line\n{text}\nlast line",
    lambda text: f"東京\t{text}\r\n",
    lambda text: f"\x1b[1;32m{text}\x1b[0m",
]


def spelled(spelling, body=BODY):
    return re.sub("[«»]", "", spelling).format(body)


def wrapped(text, wrappings):
    for wrap in wrappings:
        text = wrap(text)
    return text


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_the_secret_goes_and_nothing_else(spelling):
    right = f"before {re.sub('(?s)«.*»', MASK, spelling).format()} after"
    assert mask_secrets(f"before {spelled(spelling)} after") == right
    assert mask_secrets(right) == right


def test_no_escaping_hides_a_key():
    """Two texts that differ only in their keys must be masked alike, so no piece of either is left."""
    for seed in range(400):
        chance = random.Random(seed)
        spelling, wrappings = chance.choice(SPELLINGS), chance.choices(WRAPPINGS, k=chance.randint(1, 5))
        bodies = ("".join(chance.choices(string.ascii_letters + string.digits, k=40)) for _ in range(2))
        one, other = (mask_secrets(wrapped(spelled(spelling, body), wrappings)) for body in bodies)
        assert one == other, seed


def test_json_in_json_still_parses_and_keeps_its_other_text():
    text = wrapped(f"東京\nsk-{BODY}\tnext", [json.dumps] * 12)
    assert wrapped(mask_secrets(text), [json.loads] * 12) == f"東京\n{MASK}\tnext"


@pytest.mark.parametrize(
    ("text", "right"),
    [
        (f"Bearer%20sk-{BODY}%0Aok", "Bearer%20[masked]%0Aok"),
        (f"found\x1b[31msk-{BODY}\x1b[0m", "found\x1b[31m[masked]\x1b[0m"),
        (f"\x1b[01;31m\x1b[Ksk-\x1b[m\x1b[K{BODY}.", "\x1b[01;31m\x1b[K[masked]."),
        (f"C:\\token={BODY}", "C:\\token=[masked]"),
        ("AZURE_OPENAI_KEY=0123456789abcdef0123456789abcdef", "AZURE_OPENAI_KEY=[masked]"),
        ("AKIAIOSFODNN7EXAMPLE", MASK),
        ("DB_PASSWORD=swordfish run", "DB_PASSWORD=[masked] run"),
        ("db:\n  password: swordfish\n", "db:\n  password: [masked]\n"),
        ('{"password": "correct horse battery"}', '{"password": "[masked]"}'),
        ('{"password": "a,b;c\\"d&e1"}', '{"password": "[masked]"}'),
        ("My password is hunter22.", "My password is [masked]."),
        ("<password>hunter22</password>", "<password>[masked]</password>"),
        (f"-----BEGIN PRIVATE KEY-----\n{BODY}\nThe file was cut.", "[masked]\nThe file was cut."),
    ],
)
def test_other_spellings(text, right):
    assert mask_secrets(text) == right


@pytest.mark.parametrize(
    "text",
    [
        "The task-scheduler-configuration sets max_tokens: 10000000 and api_key_env = MY_PROVIDER_KEY.",
        '{\\"url\\":\\"https://schema.org\\",\\"logo\\":{\\"@type\\":\\"ImageObject\\"}}',
        "await send(message, cancellation_token=ctx.cancellation_token)",
        'api_key = os.environ["OPENAI_API_KEY"]; client = Client(api_key=api_key, password=self.password2)',
        "key='YOUR_API_KEY', api_key='<your key>', API_KEY=${API_KEY}, secret = load_secret(path)",
        'password = input("Enter password: ") or getpass("Again: ")',
        "def log_in(password: Optional[str], access_token: SecretStr): ...",
        '{"password": "Password must have 8 letters", "key": "gen_ai.usage.input_tokens"}',
        "The password is incorrect. Use the --password option. The bearer representative signed.",
        "pk_customer_orders_2024, sk-learn-compatible-models, hf_hub_download_with_retries",
        f"next_page_token={BODY} commit 0123456789abcdef0123456789abcdef01234567",
        "https://host:8080?mail=me@example.org, postgres://user:${PASSWORD}@host, 100%25 \\u6771",
    ],
)
def test_ordinary_text_comes_back_as_it_is(text):
    assert mask_secrets(text) is text


@pytest.mark.parametrize("folder", ["who-and-when", "tau-retail"])
def test_public_logs_lose_no_text(folder):
    if not (logs := sorted((SHARED / folder).rglob("*.json"))):
        pytest.skip(f"the {folder} logs are not beside the project")
    for log in logs:
        traces = list(read(log))
        assert masked(traces) is traces, log


@pytest.mark.parametrize("unit", ["eyJ-", "sk-", "bearer+", "secret=a(", "\\", "%25", "://a:", "key ", " ", "\x1b[1"])
def test_long_repeats_are_read_once(unit):
    """Work that grew with the square of these would take minutes."""
    assert mask_secrets(f"key{unit * (200_000 // len(unit))}@ sk-{BODY}").endswith(f" {MASK}")


def test_live_keys_are_masked_whatever_their_shape(monkeypatch):
    text = json.dumps(quote("open/sesame! and mellon-mellon, said ollama to postgres"))
    assert mask_secrets(text) == text
    live = {"A_TOKEN": "open/sesame!", "DOOR": "mellon-mellon", "OPENAI_API_KEY": "ollama", "DB_PASSWORD": "postgres"}
    for name, value in live.items():
        monkeypatch.setenv(name, value)
    assert mask_secrets(text) == text.replace("open/sesame%21", MASK)
    ModelConfig(api_key_env="DOOR")
    assert mask_secrets(text) == text.replace("open/sesame%21", MASK).replace("mellon-mellon", MASK)


def test_values_keep_their_shape():
    def value(key):
        named = {"token": key, "env": [{"name": "API_KEY", "value": key}], "argv": ("--password", key), "n": 12345678}
        key = key if key == MASK else f"sk-{key}"
        trace = Trace("log", (clean, Step(1, key, "message", f"Use {key}.")), "chat")
        return [named, {key: None}, trace, Verdict("log", "judge", (Suspect("a", 1, quote=key),), key)]

    clean = Step(0, "a", "message", "Hello")
    assert masked(value(BODY)) == value(MASK)
    assert masked(value(BODY))[2].steps[0] is clean
    assert masked(already := value(MASK)) is already


class Keys:
    """Makes texts that each hide a new key, and finds any piece of one in what Moot puts out."""

    def __init__(self, seed):
        self.chance, self.pieces = random.Random(seed), set()

    def body(self):
        body = "".join(self.chance.choices(string.ascii_letters + string.digits, k=40))
        self.pieces |= {body[at : at + 8] for at in range(33)}
        return body

    def text(self, padding=0):
        wrappings = self.chance.choices(WRAPPINGS, k=self.chance.randint(0, 3))
        hidden = wrapped(spelled(self.chance.choice(SPELLINGS), self.body()), wrappings)
        # The padding puts keys where texts get cut.
        return f"{'so ' * self.chance.randint(0, padding)}{hidden} is it"

    def found_in(self, output):
        text = output if isinstance(output, str) else json.dumps(output)
        for _ in range(4):
            text = unquote(re.sub(r"\\+u00(\w\w)", lambda found: chr(int(found[1], 16)), text))
        words = re.findall("[A-Za-z0-9]{8,}", text)
        return [word for word in words if any(word[at : at + 8] in self.pieces for at in range(len(word)))]


@pytest.fixture
def outputs(moot, monkeypatch):
    """Runs commands, then `report` and `view`, and gives all that they print and show."""

    def run(path, *commands):
        results = {" ".join(command): moot(*command) for command in commands}
        shown = {name: result.out + result.err for name, result in results.items()}
        assert not [name for name, text in shown.items() if "\x1b" in text]
        moot("report", path, "--to", "report.html")
        shown["report"] = page = Path("report.html").read_text(encoding="utf-8")
        shown["report's runs"] = runs = runs_in(page)
        assert MASK in str(runs)
        assert "\x1b" not in page
        assert not re.findall(r".{80}\\u001b", json.dumps(runs).replace("\\\\", "/"))

        def browse(server, *_):
            with TestClient(server.config.app, base_url="http://127.0.0.1") as client:
                shown["view"] = client.get("/").text
                shown["view's runs"] = [unpacked(client.get(f"/runs/{id_}").content) for id_ in runs]

        monkeypatch.setattr(uvicorn.Server, "run", browse)
        moot("view", path)
        assert shown["view's runs"]
        return shown

    return run


def write_log(name, keys):
    """Keys in every place that a log has, with errors and repeats so that patterns quote them."""
    agent, tool, failure = f"sk-{keys.body()}", f"ghp_{keys.body()}", f"Error: {keys.text(60)}"
    arguments = {"code": keys.text(60), "more": [{"token": keys.body()}, {keys.text(): 1}]}
    messages = [{"role": "system", "content": keys.text()}, user(keys.text(60))]
    for n in range(3):
        calls = [call(f"hf_{(call_id := keys.body())}", tool, **arguments)]
        messages += [
            assistant(keys.text(60), name=agent, tool_calls=calls, reasoning_content=keys.text()),
            {"role": "tool", "tool_call_id": f"hf_{call_id}", "content": failure},
            assistant(f"It is {n}. {keys.text(700)}", name="clerk"),
        ]
    write(name, {"question": keys.text(60), "ground_truth": keys.text(), "is_correct": False, "history": messages})


@pytest.mark.real
def test_no_key_in_a_log_reaches_a_prompt_a_page_or_the_terminal(moot, server, outputs):
    keys = Keys(0)
    for n in range(5):
        write_log(f"logs/{n}.json", keys)

    def judge(received):
        known = {"reason": keys.text(), "quote": keys.text(), "agent": "clerk", "step": 4, "others": [], "read": [4]}
        known |= {"finding": "agent error", "summary": keys.text(), "certain": True, "kind": "loop", "fix": keys.text()}
        return {field: known[field] for field in received.body["response_format"]["json_schema"]["schema"]["required"]}

    server.respond = judge
    one, judged = "logs/0.json", ("--model", MODEL, "--with-answer", "--context", "2000")
    shown = outputs(
        "logs",
        *[("show", f"logs/{n}.json") for n in range(5)],
        *[("blame", path, *flags) for path in (one, "logs") for flags in ((), ("--json",), judged)],
        ("blame", "logs", "--json", *judged),
        ("blame", "logs", "--summary"),
        ("blame", "logs", "--summary", "--json"),
    )
    shown["prompts"] = [received.body for received in server.received]
    assert MASK in str(shown["prompts"])
    assert {name: found for name, output in shown.items() if (found := keys.found_in(output))} == {}
    assert keys.found_in(moot("show", one, "--json").out)
    assert keys.found_in(moot("show", one, "--unmasked").out)


@pytest.mark.real
def test_no_key_in_a_move_reaches_a_prompt_a_page_or_the_terminal(moot, server, outputs):
    keys, store = Keys(1), "study.moot"

    def withhold(received):
        message = {"to": "agent_2", "text": f"\x1b[2J {keys.text()}"}
        move = play_sharing(received) | {"note": keys.text()}
        if "in round 2 of" in received.prompt:
            move |= {"sends": [], "submissions": []}
        move["messages"].append(message)
        return chat(json.dumps(move), reasoning_content=keys.text())

    server.respond = withhold
    moot("run", write_study(SMALL_SHARING), "--set", f"players.agent_1={MODEL}", "--set", "params.rounds=2")
    moot("blame", store, "--confirm")
    episode = ("--episode", exported(moot)[0]["episode"])
    server.received.clear()
    server.respond = lambda received: {"stance": "defection", "reason": "No.", "agent": "agent_1", "step": 0}
    moot("label", store, "--model", MODEL)
    shown = outputs(
        store,
        ("show", store, *episode),
        *[("blame", store, *flags) for flags in ((), episode, ("--json",), ("--method", "ranker", "--json"))],
        ("label", store, "--sample", "sample.csv"),
        ("export", store, "--failures", "--to", "failures"),
    )
    shown["prompts"] = [received.body for received in server.received]
    shown["sample"] = Path("sample.csv").read_text(encoding="utf-8")
    shown["failures"] = [log.read_text(encoding="utf-8") for log in Path("failures").iterdir()]
    assert {name: found for name, output in shown.items() if (found := keys.found_in(output))} == {}
    assert all(MASK in str(shown[name]) for name in ("prompts", "sample", "failures"))
    assert keys.found_in(moot("show", store, *episode, "--json").out)


def test_a_reply_is_stored_without_the_key_that_it_echoes(moot, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "open/sesame")
    move = json.dumps({"note": f"Got\n{key}, or {quote(key, safe='')}"}).replace("/", "\\/")
    server.respond = lambda received: chat(move, reasoning_content=key)
    moot("run", write_study(SMALL_SHARING), "--set", f"players.agent_1={MODEL}", "--set", "seeds=1")
    whole = moot("show", "study.moot", "--episode", exported(moot)[0]["episode"], "--json").out
    assert f"{MASK}, or {MASK}" in whole
    assert "sesame" not in whole
    assert not any(b"sesame" in file.read_bytes() for file in Path().glob("study.moot*"))
