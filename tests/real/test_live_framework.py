"""A real framework with two instrumentors, exporting to a real collector."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support.logs import only
from support.otlp import serving
from support.shop import assert_is_the_whole_run

from moot.readers import log_files

pytestmark = pytest.mark.real
ROOT = Path(__file__).parents[2]


def test_langgraph_reads_the_same_from_its_file_and_through_collect(tmp_path):
    uv = shutil.which("uv", path=ROOT / ".tools/bin") or "uv"
    with serving("collect", tmp_path / "logs", "--port", 0) as (_, address):
        command = [uv, "run", "--script", ROOT / "scripts/log_fixtures/traced/with_langgraph.py", tmp_path]
        subprocess.run(command, env=os.environ | {"OTEL_EXPORTER_OTLP_ENDPOINT": address}, check=True)
    (collected,) = log_files([tmp_path / "logs"])
    assert_is_the_whole_run(only(collected))
    assert_is_the_whole_run(only(tmp_path / "langgraph.spans.jsonl.gz"))
