"""What a small program needs to ask a model, with nothing to import that is slow."""

import http.client
import json
import os
import urllib.parse
from contextlib import closing

URL = urllib.parse.urlsplit(os.environ["OPENAI_BASE_URL"])
PLAY = "MOOT_REPLAY" in os.environ


def post(route, **body):
    with closing(http.client.HTTPConnection(URL.netloc)) as connection:
        connection.request("POST", URL.path + route, json.dumps({"model": "gpt-4o", **body}))
        return json.load(connection.getresponse())


def send(messages):
    return post("/chat/completions", messages=messages)["choices"][0]["message"]


def ask(system, *turns):
    """The user and the model take turns."""
    said = [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(turns)]
    return send([{"role": "system", "content": system}, *said])["content"]
