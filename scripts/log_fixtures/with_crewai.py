# /// script
# dependencies = ["crewai==1.15.44"]
# ///
"""The team as a crew, logged as text and as JSON. CrewAI's log holds tasks and their outputs only."""

import os
import tempfile

from team import ANSWER, FIXTURES, QUESTION

with tempfile.TemporaryDirectory() as storage:
    os.environ.update(OTEL_SDK_DISABLED="true", CREWAI_STORAGE_DIR=storage, XDG_DATA_HOME=storage)
    from crewai import Agent, BaseLLM, Crew, Task

    class Scripted(BaseLLM):
        def call(self, messages, *_, **__):
            return f"Final Answer: {self.model}"

    for name in ("crewai.txt", "crewai.json"):
        (FIXTURES / name).unlink(missing_ok=True)
        triage = Agent(
            role="triage", goal="Route", backstory="-", llm=Scripted(model='This is for "pricing",\nnot me.')
        )
        pricing = Agent(role="pricing", goal="Quote", backstory="-", llm=Scripted(model=ANSWER))
        tasks = [
            Task(description=QUESTION, expected_output="A department", agent=triage),
            Task(description="Quote the price.", expected_output="A price", agent=pricing),
        ]
        Crew(agents=[triage, pricing], tasks=tasks, output_log_file=str(FIXTURES / name), tracing=False).kickoff()
