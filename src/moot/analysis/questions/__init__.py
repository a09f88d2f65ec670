"""Puts a `Question` to a model about any `Trace`, and checks the answer's quotation against it."""

from moot.analysis.questions.answers import Answer, measure
from moot.analysis.questions.inquiry import Inquiry, inquiries

__all__ = ["Answer", "Inquiry", "inquiries", "measure"]
