"""A LangGraph agent in a seat: one node plans in words, the next turns the plan into a typed move.

pip install langgraph langchain-openai
moot run examples/langgraph_player.toml
"""

from functools import cache
from typing import Any, TypedDict

from langchain_openai import ChatOpenAI
from langgraph.graph import START, StateGraph


class State(TypedDict, total=False):
    prompt: str
    move_type: Any
    plan: str
    move: Any


@cache
def build_agent(model):
    chat = ChatOpenAI(model=model)

    def plan(state):
        return {"plan": chat.invoke(f"{state['prompt']}\n\nPlan your turn in a few sentences.").text}

    def act(state):
        typed = chat.with_structured_output(state["move_type"])
        return {"move": typed.invoke(f"{state['prompt']}\n\nYour plan: {state['plan']}\n\nMake the move.")}

    return StateGraph(State).add_sequence([plan, act]).add_edge(START, "plan").compile()


def player(view, prompt, move_type, *, model):
    """Moot calls this on each of the seat's turns. `model` comes from the study's settings."""
    return build_agent(model).invoke({"prompt": prompt, "move_type": move_type})["move"]
