# /// script
# dependencies = [
#     "crewai==1.15.44",
#     "openinference-instrumentation-crewai==1.1.21",
#     "openinference-instrumentation-openai==0.1.81",
#     "opentelemetry-exporter-otlp-proto-http==1.46.1",
#     "opentelemetry-instrumentation==0.67b1",
#     "opentelemetry-sdk==1.46.1",
# ]
# ///
"""CrewAI, traced by OpenInference's instrumentors for CrewAI and for OpenAI."""

import os
import tempfile

from shop import DESK, PRICING, QUESTION, price, save, stock, traced

with tempfile.TemporaryDirectory() as storage:
    os.environ.update(CREWAI_STORAGE_DIR=storage, XDG_DATA_HOME=storage)
    provider = traced("crewai")
    from crewai import Agent, Crew, Task
    from crewai.tools import tool
    from openinference.instrumentation.crewai import CrewAIInstrumentor
    from openinference.instrumentation.openai import OpenAIInstrumentor

    CrewAIInstrumentor().instrument(tracer_provider=provider)
    OpenAIInstrumentor().instrument(tracer_provider=provider)

    def ask(role, backstory, tools, question):
        agent = Agent(role=role, goal="Help", backstory=backstory, tools=list(map(tool, tools)), llm="gpt-4o")
        task = Task(description=question, expected_output="A price", agent=agent)
        return Crew(agents=[agent], tasks=[task], tracing=False).kickoff()

    def ask_pricing(question: str) -> str:
        """Ask the pricing agent."""
        output = ask("pricing", PRICING, [price, stock], question)
        save("crewai.messages", [output.model_dump()])
        return output.raw

    ask("desk", DESK, [ask_pricing], QUESTION)
