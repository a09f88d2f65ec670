# /// script
# dependencies = ["langchain", "langchain-openai", "langgraph-supervisor"]
# ///
"""LangGraph's supervisor. It shuffles its tools and makes call ids of its own."""

import shop
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph_supervisor import create_supervisor

model = ChatOpenAI(model="gpt-4o", use_responses_api=False)
orders = create_agent(model, [shop.lookup_order], system_prompt=shop.ORDERS, name="orders")
refunds = create_agent(model, [shop.issue_refund], system_prompt=shop.REFUNDS, name="refunds")
team = create_supervisor([orders, refunds], model=model, prompt=shop.DESK, supervisor_name="desk").compile()
print(team.invoke({"messages": [("user", shop.TASK)]})["messages"][-1].content)
