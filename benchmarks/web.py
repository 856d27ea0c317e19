"""How fast the web app draws 20 citations, and how smoothly a three-hour transcript scrolls, in real Chromium.

    python -m benchmarks.web

An answer is timed from the last byte of its response to the frame after the one that paints it, in a new page each
time. Scrolling is timed frame by frame, against a ten-minute transcript scrolled at the same speed.
"""

import sys
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.chats import serving
from benchmarks.citations import add_sample
from benchmarks.mindmap import write_captions
from tests.web.browser import CHROMIUM, NO_CHROMIUM, chromium
from vidcite import Library
from vidcite.bootstrap import open_core
from vidcite.conversations.messages import answer_id
from vidcite.domain.access import Caller, Role
from vidcite.domain.answers import Claim
from vidcite.domain.citations import without_links
from vidcite.domain.conversations import Message, time_ordered_id
from vidcite.domain.sources import Scope

CITATIONS = 20
TARGET_MS = 100
ROUNDS = 7
MINUTES = (10, 180)
FRAMES = 300
PIXELS_A_FRAME = 120  # A hard flick: 7,200 pixels a second.
SMOOTH_MS = 34  # Two frames at 60 Hz.

TIME_TO_PAINT = """([selector, path]) => new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`${selector} was not drawn`)), 30000);
    const observer = new MutationObserver(() => {
        if (!document.querySelector(selector)) return;
        observer.disconnect();
        const response = performance.getEntriesByType("resource").findLast(({name}) => name.includes(path));
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - response.responseEnd)));
    });
    observer.observe(document.body, {childList: true, subtree: true});
})"""
FRAME_TIMES = """async (scroller, [frames, pixels]) => {
    const times = [];
    for (let last = await new Promise(requestAnimationFrame); times.length < frames; ) {
        scroller.scrollTop += pixels;
        if (scroller.scrollTop <= 0 || scroller.scrollTop + scroller.clientHeight >= scroller.scrollHeight - 1) {
            pixels = -pixels;
        }
        const now = await new Promise(requestAnimationFrame);
        times.push(now - last);
        last = now;
    }
    return times;
}"""


def store_answer(home: str, count: int) -> str:
    """A conversation whose answer has that many real citations. Gives its title."""
    found = Library(home=home).search("How do the moon and the ocean make the tide?", limit=count)
    assert len(found) == count
    text, claims = "", []
    for number, citation in enumerate(found, 1):
        claims.append(Claim(start_index=len(text), end_index=len(text + citation.quote), citations=[number]))
        text += f"{citation.quote} [{number}]\n\n"
    title, conversations, now = f"An answer with {count} cited.", open_core(home=home).conversations, datetime.now(UTC)
    conversation = conversations.start(Caller("default", Role.ADMIN, "local"), title, Scope())
    question = Message(id=time_ordered_id(), role="user", content=title, created_at=now)
    answer = Message(
        id=answer_id(question.id),
        role="assistant",
        content=text,
        created_at=now,
        citations=without_links(found),
        claims=claims,
    )
    conversations.messages_of("default", conversation).add(question)
    conversations.add_answer("default", conversation, answer)
    return title


def settled_page(browser: Browser, url: str) -> Page:
    page = browser.new_page(viewport={"width": 1440, "height": 900})
    page.goto(url, wait_until="networkidle")
    return page


def paint_time(page: Page, text: str, selector: str, path: str) -> float:
    """Milliseconds from the response to the paint that follow a click on `text`."""
    page.evaluate(f"(wanted) => {{ window.painted = ({TIME_TO_PAINT})(wanted); }}", [selector, path])
    page.get_by_text(text, exact=True).first.click()
    return float(page.evaluate("() => window.painted"))


def answer_time(browser: Browser, url: str, title: str, count: int) -> float:
    with settled_page(browser, url) as page:
        page.get_by_role("button", name="History").click()
        return paint_time(page, title, f".card:nth-child({count})", "/messages")


def transcript_times(browser: Browser, url: str, title: str) -> tuple[float, list[float]]:
    with settled_page(browser, url) as page:
        page.get_by_role("button", name="Close the source").click()
        opening = paint_time(page, title, ".transcript", "/transcript")
        page.wait_for_selector(".timeline-chapter + .timeline-chapter")  # Until then the server takes the processor.
        return opening, page.locator(".transcript").evaluate(FRAME_TIMES, [FRAMES, PIXELS_A_FRAME])


def main() -> None:
    if not CHROMIUM:
        sys.exit(NO_CHROMIUM)
    with tempfile.TemporaryDirectory() as home:
        add_sample(home)
        Library(home=home).add(*(write_captions(Path(home, f"{minutes} min.vtt"), minutes) for minutes in MINUTES))
        titles = {count: store_answer(home, count) for count in (1, CITATIONS)}
        with (
            serving(home, {"VIDCITE_ANSWERER": "extractive"}) as client,
            sync_playwright() as playwright,
            chromium(playwright) as browser,
        ):
            url = str(client.base_url.join("/"))
            rounds = [[answer_time(browser, url, titles[count], count) for count in titles] for _ in range(ROUNDS)]
            scrolls = [transcript_times(browser, url, f"{minutes} min") for minutes in MINUTES]

    one, many = map(median, zip(*rounds, strict=True))
    print(f"1 citation: {one:.0f} ms; {CITATIONS}: {many:.0f} ms ({many / one:.1f} times; target {TARGET_MS} ms)")
    tails = [quantiles(frames, n=20)[-1] for _, frames in scrolls]
    for minutes, (opening, frames), tail in zip(MINUTES, scrolls, tails, strict=True):
        print(
            f"{minutes:>3} min transcript: drawn in {opening:.0f} ms; frames: median {median(frames):.1f} ms, "
            f"95th percentile {tail:.1f} ms ({tail / tails[0]:.2f} times; target {SMOOTH_MS} ms)"
        )
    sys.exit(many >= TARGET_MS or tails[-1] > SMOOTH_MS)


if __name__ == "__main__":
    main()
