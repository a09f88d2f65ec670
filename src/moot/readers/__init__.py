"""Reads the logs of other tools as traces. The format is recognised from the content."""

from moot.readers.folders import log_files
from moot.readers.labels import Label
from moot.readers.reading import read, read_labelled, read_messages

__all__ = ["Label", "log_files", "read", "read_labelled", "read_messages"]
