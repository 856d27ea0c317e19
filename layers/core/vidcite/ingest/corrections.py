"""Find and replace across a library's transcripts."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from vidcite.domain.edits import ChangedSentence, Corrected, FindAndReplace, Spelling
from vidcite.domain.errors import NotFoundError
from vidcite.domain.evidence import Sentence
from vidcite.domain.sources import SourceKind, SourceRecord
from vidcite.index.analysis import Analyses
from vidcite.ingest.editing import Editing
from vidcite.text.replacing import replaced
from vidcite.text.spellings import NearSpellings

_SHOWN_SENTENCES = 50


@dataclass(frozen=True)
class Corrections:
    analyses: Analyses
    editing: Editing

    def preview(self, library: str, request: FindAndReplace) -> Corrected:
        return self._scan(library, request)[0]

    def correct(self, library: str, request: FindAndReplace) -> Corrected:
        """It is kept even if it changes nothing yet, for the sources that are added later."""
        found, affected = self._scan(library, request)
        edit = request.as_edit()
        log = self.editing.log.all(library)
        # A repeat stands for the earlier one, so that one undo takes both back, unless edits since have given it work.
        for earlier in log[-1:] if found.count else log:
            if earlier == edit.model_copy(update={"id": earlier.id, "made_at": earlier.made_at}):
                edit = edit.model_copy(update={"id": earlier.id, "made_at": earlier.made_at})
        return found.model_copy(update={"id": edit.id, "pending": self.editing.make(library, edit, affected)})

    def _scan(self, library: str, request: FindAndReplace) -> tuple[Corrected, list[SourceRecord]]:
        count, changed, affected = 0, list[ChangedSentence](), []
        edit, near, similar = request.as_edit(), NearSpellings(request.find, request.replace), Counter[str]()
        for source, sentences in self._spoken(library, request):
            before, texts = count, []
            for sentence in sentences:
                text, places = replaced(sentence.text, edit)
                count += places
                texts.append(text)
                if places and len(changed) < _SHOWN_SENTENCES:
                    where = {"source_id": source.id, "title": source.title, "start_time": sentence.start_time}
                    changed.append(ChangedSentence(**where, before=sentence.text, after=text))
            similar += near.count(texts)
            if count > before:
                affected.append(source)
        spellings = [Spelling(text=text, count=uses) for text, uses in near.best(similar)]
        return Corrected(count=count, sources=len(affected), sentences=changed, similar=spellings), affected

    def _spoken(self, library: str, request: FindAndReplace) -> Iterator[tuple[SourceRecord, tuple[Sentence, ...]]]:
        """From the analyses, which are far smaller than the transcripts and often in memory."""
        records = self.editing.sources
        chosen = [records.get(library, each) for each in dict.fromkeys(request.source_ids or ())]
        for source in sorted(chosen or records.all(library), key=lambda each: each.recorded_at or each.added_at):
            if source.version and source.kind is not SourceKind.DOCUMENT:
                with suppress(NotFoundError):  # Removed meanwhile, or damaged: its repair applies the edits.
                    yield source, self.analyses.load(source.ref).evidence.sentences
