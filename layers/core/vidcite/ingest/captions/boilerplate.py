"""What transcription services write into a transcript, and nobody said."""

import re

_CREDITS = (
    r"Auto-generated transcript\. Edits may have been applied for clarity",  # Panopto
    r"(?:This file is longer than \d+ minutes\. )?Go Unlimited (?:at \S+ )?to [^\n)]{1,60}",  # TurboScribe
    r"Transcribed (?:by|with|using) (?:https?://)?[\w.-]{1,60}\.[a-z]{2,6}/?(?:\. Go Unlimited [a-z ]{1,40})?",
    r"Transcribed (?:by|with|using) (?:Otter|TurboScribe|Descript|Sonix|Trint|Notta|Rev|Happy Scribe|Fireflies)",
    r"(?:Subtitles|Captions|Sous-titres|Subtítulos|Untertitel|Legendas) [^\n]{1,50}Amara\.org(?:[- ]community)?",
    r"This (?:editable )?transcript (?:was|is) (?:computer|auto\w*|machine|AI)[- ]generated.{0,200}",  # Google Meet
    r"This transcript (?:was|is) (?:generated|created|made|exported) (?:by|on|using|with|auto).{0,200}",
    r"AI-generated content may be incorrect",  # Teams
    r"(?-i:[A-Z][^\n:]{0,40} [A-Z(][^\s:]{0,30}) (?:started|stopped) transcription(?!\.)",
    r"Transcript by Rev\.com(?: Page \d+ of \d+)?",
    r"(?-i:BLANK_AUDIO|SPEAKER_TURN)",  # whisper.cpp
)
_CREDIT = "|".join(_CREDITS)
# Within brackets anywhere, or as a whole line. In the middle of a sentence, somebody said it.
_IN_TEXT = re.compile(rf"[\[(](?:{_CREDIT})\.?[\])] ?|^[ *_]{{0,4}}(?:{_CREDIT})[. *_]{{0,5}}$\n?", re.I | re.M)


def first_credit(text: str) -> str | None:
    found = _IN_TEXT.search(text)
    return found[0].strip("[]()*_ \n") if found else None


def without_credits(text: str) -> str:
    return _IN_TEXT.sub("", text)
