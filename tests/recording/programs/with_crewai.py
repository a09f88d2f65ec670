# /// script
# dependencies = ["crewai"]
# ///
"""A CrewAI crew of two tasks."""

import shop
from crewai import Agent, Crew, Task
from crewai.tools import tool

orders = Agent(
    role="orders",
    goal="Say what to refund",
    backstory="You know the shop.",
    tools=[tool(shop.lookup_order)],
    llm="gpt-4o",
)
refunds = Agent(
    role="refunds", goal="Pay refunds", backstory="You keep the ledger.", tools=[tool(shop.issue_refund)], llm="gpt-4o"
)
find = Task(description=shop.TASK, expected_output="What to refund", agent=orders)
pay = Task(description="Pay the refund.", expected_output="A confirmation", agent=refunds, context=[find])
print(Crew(agents=[orders, refunds], tasks=[find, pay], tracing=False).kickoff().raw)
