"""Answers from given moments, by the real loop and claim check, with no library behind them."""

import re
from dataclasses import replace
from functools import cache
from tempfile import TemporaryDirectory

from vidcite.answers.loop import Loop
from vidcite.bootstrap import open_core
from vidcite.domain.answers import CitationEvent, Inquiry, TextEvent
from vidcite.domain.sources import Scope


@cache
def _home():
    return TemporaryDirectory()


@cache
def core():
    return open_core(home=_home().name, answerer="extractive")


def _asking(model, moments, history, question):
    loop = model and Loop(model, core().analyses, core().claim_checker, None)
    sources = list({each.source.id: each.source for each in moments}.values())
    return replace(core().asker, loop=loop), Inquiry("default", question, Scope(), sources, history)


def events(model, moments, history=(), question="How heavy is it?"):
    asker, inquiry = _asking(model, moments, history, question)
    return asker.stream(inquiry, None, "/", moments)


def answer(model, moments, history=(), question="How heavy is it?", live=True):
    """Also checks what holds for every answer."""
    if live:
        *streamed, last = events(model, moments, history, question)
        response = last.response
        assert "".join(each.text for each in streamed if isinstance(each, TextEvent)) == response.answer
        assert [each.citation for each in streamed if isinstance(each, CitationEvent)] == response.citations
    else:
        asker, inquiry = _asking(model, moments, history, question)
        response = asker.ask(inquiry, None, "/", moments)
    marked = [int(number) for number in re.findall(r"(?<!\w)\[(\d+)\]", response.answer)]
    assert marked == [number for claim in response.claims for number in claim.citations]
    assert set(marked) == set(range(1, len(response.citations) + 1))
    return response


def claims(response):
    return [(response.answer[each.start_index : each.end_index], each.citations) for each in response.claims]
