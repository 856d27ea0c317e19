"""Having a model describe keyframes that hold no text."""

from collections.abc import Sequence
from dataclasses import replace

from vidcite.domain.blob_keys import VersionRef
from vidcite.domain.errors import UnavailableError
from vidcite.domain.evidence import Keyframe
from vidcite.ports import Blobs, PictureDescriber, Progress


def describe_keyframes(
    keyframes: Sequence[Keyframe],
    most: int,
    describer: PictureDescriber,
    blobs: Blobs,
    ref: VersionRef,
    progress: Progress,
) -> tuple[tuple[Keyframe, ...], str | None]:
    """The keyframes, up to `most` of them described, spread evenly; and a notice if the model failed on the way."""
    described = list(keyframes)
    bare = [place for place, keyframe in enumerate(keyframes) if not keyframe.text]
    count = min(len(bare), most)
    for number in range(count):
        place = bare[(2 * number + 1) * len(bare) // (2 * count)]
        picture = ref.frame_key(keyframes[place].start_time)
        kept = f"{picture}.txt"  # A description costs money, so a rerun reads it from here.
        try:
            if not blobs.info(kept):
                blobs.put(kept, describer.describe(blobs.get(picture)).encode())
        except UnavailableError as error:
            return tuple(described), f"Only {number} of {count} frames were described. {error}"
        described[place] = replace(keyframes[place], description=blobs.get(kept).decode() or None)
        progress("Describing frames", (number + 1) / count)
    return tuple(described), None
