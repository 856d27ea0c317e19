import io
import socket
import struct
from datetime import UTC, datetime
from fractions import Fraction

import av
import pysubs2
import pytest
from av.stream import Disposition

from tests.support.media import SAMPLE, silence, slide, slideshow, tone, write_recording
from vidcite.domain.errors import InvalidInputError, LimitExceededError
from vidcite.domain.limits import MAX_FILE_BYTES
from vidcite.media.caption_streams import embedded_captions
from vidcite.media.probe import probe

SLIDES = slideshow((2, slide("One", size=(160, 90))), (2, slide("Two", size=(160, 90))))
WEBM = {"video_codec": "libvpx", "audio_codec": "libopus"}


def probed(path):
    with path.open("rb") as file:
        return probe(file)


@pytest.mark.parametrize(
    ("name", "frames", "options", "media_type", "playable"),
    [
        ("a.mp4", SLIDES, {}, "video/mp4", True),
        ("a.mp4", SLIDES, {"video_codec": "libx265"}, "video/mp4", False),
        ("a.mp4", SLIDES, {"pixels": "yuv420p10le"}, "video/mp4", False),
        ("a.mp4", SLIDES, {"audio_codec": "ac3"}, "video/mp4", False),
        ("a.mp4", SLIDES, {"clock_start": 1.4}, "video/mp4", False),
        ("a.mp4", SLIDES, {"muxer": {"movflags": "frag_keyframe+empty_moov+delay_moov"}}, "video/mp4", True),
        ("a.webm", SLIDES, WEBM, "video/webm", True),
        ("a.webm", SLIDES, {**WEBM, "muxer": {"live": "1"}}, "video/webm", False),
        ("a.mkv", SLIDES, {"clock_start": 100}, "video/x-matroska", False),
        ("a.avi", SLIDES, {"video_codec": "mpeg4", "audio_codec": "mp3"}, "video/x-msvideo", False),
        ("a.ts", SLIDES, {"clock_start": 1.4}, "video/mp2t", False),
        ("a.flv", SLIDES, {}, "video/x-flv", False),
        ("a.wmv", SLIDES, {"video_codec": "wmv2", "audio_codec": "mp3"}, "video/x-ms-asf", False),
        ("a.m4a", (), {}, "audio/mp4", True),
        ("a.mp3", (), {"audio_codec": "mp3"}, "audio/mpeg", True),
        ("a.aac", (), {}, "audio/aac", False),
        ("a.wav", (), {"audio_codec": "pcm_s16le"}, "audio/wav", True),
        ("a.flac", (), {"audio_codec": "flac"}, "audio/flac", True),
        ("a.ogg", (), {"audio_codec": "libopus"}, "audio/ogg", True),
    ],
)
def test_a_recording_is_known_by_its_content(tmp_path, name, frames, options, media_type, playable):
    info = probed(write_recording(tmp_path / name, frames, tone(4), **options).rename(tmp_path / "misnamed.txt"))
    assert (info.media_type, info.playable, info.has_video, info.has_audio) == (
        media_type,
        playable,
        bool(frames),
        True,
    )
    assert info.duration == pytest.approx(4, abs=0.25)


def test_an_mp3_of_varying_bit_rate_with_no_header_is_measured_not_guessed(tmp_path):
    def part(name, bit_rate):
        def prepare(output, _):
            output.streams.audio[0].bit_rate = bit_rate

        muxer = {"write_xing": "0", "id3v2_version": "0"}
        return write_recording(tmp_path / name, (), tone(5), audio_codec="mp3", muxer=muxer, prepare=prepare)

    data = part("a.mp3", 32_000).read_bytes() + part("b.mp3", 256_000).read_bytes()
    assert probe(io.BytesIO(data)).duration == pytest.approx(10, abs=0.2)


def test_cover_art_is_not_video(tmp_path):
    def as_cover(_, video):
        video.disposition = Disposition.attached_pic

    options = {"video_codec": "mjpeg", "pixels": "yuvj420p", "audio_codec": "mp3", "prepare": as_cover}
    info = probed(write_recording(tmp_path / "a.mp3", SLIDES[:1], tone(2), **options))
    assert (info.has_video, info.has_audio, info.media_type) == (False, True, "audio/mpeg")


def test_a_file_keeps_its_own_chapters_and_date(tmp_path):
    def prepare(output, _):
        output.metadata["creation_time"] = "2024-05-06T07:08:09Z"
        output.set_chapters(
            [
                {"id": n, "start": start, "end": start + 1, "time_base": Fraction(1), "metadata": {"title": title}}
                for n, (start, title) in enumerate([(0, "Début"), (3, "The\nend"), (9, "Past the end")], 1)
            ]
        )

    info = probed(write_recording(tmp_path / "a.mkv", SLIDES, prepare=prepare))
    assert [(each.title, each.start_time, each.end_time) for each in info.chapters] == [
        ("Début", 0, 3),
        ("The end", 3, 4),
    ]
    assert (datetime.fromisoformat(info.recorded_at), info.has_audio) == (datetime(2024, 5, 6, 7, 8, 9, 0, UTC), False)


@pytest.mark.parametrize(
    "tags",
    [
        {"com.apple.quicktime.creationdate": "2026-03-04T18:30:00-0800"},
        {"date": "2026-03-04T18:30:00-0800"},
        {"com.samsung.android.utc_offset": "-0800", "date": "2026"},
    ],
)
def test_a_recording_is_dated_in_the_zone_that_its_tags_give(tmp_path, tags):
    def prepare(output, _):
        output.metadata.update(tags | {"creation_time": "2026-03-05T02:30:00Z"})

    assert (
        probed(write_recording(tmp_path / "a.mkv", SLIDES, prepare=prepare)).recorded_at == "2026-03-04T18:30:00-08:00"
    )


def with_tracks(*tracks):
    """For `prepare`: SubRip tracks from (language, disposition, text), each shown from 1 s to 9 s."""

    def prepare(output, _):
        packets = []
        for language, disposition, text in tracks:
            stream = output.add_mux_stream("subrip")
            stream.metadata["language"], stream.disposition = language, disposition
            packet = av.Packet(text.encode())
            packet.stream, packet.time_base, packet.pts, packet.dts, packet.duration = stream, Fraction(1), 1, 1, 8
            packets.append((1, packet))
        return packets

    return prepare


@pytest.mark.parametrize(
    ("languages", "text"), [(["en-GB"], "Hello, you\nthere"), (["es", "en"], "Hola"), (["ja"], "Grüß dich")]
)
def test_the_caption_track_is_chosen_by_language_then_default_and_is_never_a_forced_one(tmp_path, languages, text):
    tracks = with_tracks(
        ("eng", Disposition.forced, "[in Elvish]"),
        ("spa", Disposition(0), "Hola"),
        ("ger", Disposition.default, "Grüß dich"),
        ("eng", Disposition(0), "<i>Hello</i>, you\nthere"),
    )
    file = io.BytesIO(write_recording(tmp_path / "a.mkv", SLIDES, prepare=tracks).read_bytes())
    info = probe(file)
    assert (info.has_captions, info.duration) == (True, 4)
    [line] = pysubs2.SSAFile.from_string(embedded_captions(file, languages).decode())
    assert (line.start, line.end, line.plaintext) == (1000, 9000, text)


def test_a_recording_with_no_caption_track_has_no_captions():
    with SAMPLE.open("rb") as file:
        assert (probe(file).has_captions, embedded_captions(file, ["en"])) == (False, None)


@pytest.mark.parametrize(
    ("name", "frames", "options"),
    [
        ("a.mp4", SLIDES, {}),
        ("a.mp4", SLIDES, {"muxer": {"movflags": "+faststart"}}),
        ("a.mkv", SLIDES, {}),
        ("a.webm", SLIDES, WEBM),
        ("a.flv", SLIDES, {}),
        ("a.avi", SLIDES, {"video_codec": "mpeg4", "audio_codec": "mp3"}),
        ("a.mp3", (), {"audio_codec": "mp3"}),
        ("a.wav", (), {"audio_codec": "pcm_s16le"}),
        ("a.flac", (), {"audio_codec": "flac"}),
        ("a.ogg", (), {"audio_codec": "libopus"}),
    ],
)
def test_a_truncated_file_is_refused(tmp_path, name, frames, options):
    whole = write_recording(tmp_path / name, frames, tone(4), **options).read_bytes()
    with pytest.raises(InvalidInputError, match="cut short"):
        probe(io.BytesIO(whole[: len(whole) * 2 // 3]))


def test_a_download_that_reserved_its_size_and_then_stopped_is_refused():
    whole = SAMPLE.read_bytes()
    with pytest.raises(InvalidInputError, match="cut short"):
        probe(io.BytesIO(whole[: len(whole) // 2].ljust(len(whole), b"\0")))


def test_a_wav_written_to_a_pipe_has_no_size_and_is_not_truncated(tmp_path):
    data = bytearray(write_recording(tmp_path / "a.wav", (), tone(2), audio_codec="pcm_s16le").read_bytes())
    for size in (4, data.index(b"data") + 4):
        data[size : size + 4] = b"\xff" * 4
    assert probe(io.BytesIO(data)).duration == pytest.approx(2, abs=0.01)


def picture(format):
    data = io.BytesIO()
    slide("Photo").save(data, format)
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [b"Notes on tides.\n" * 500, bytes(5000), bytes(range(256)) * 40, b"WEBVTT\n\n00:01.000 --> 00:02.000\nHi\n"]
    + [picture(format) for format in ("PNG", "JPEG", "GIF", "AVIF")],
    ids=["text", "zeros", "bytes", "captions", "png", "jpeg", "gif", "avif"],
)
def test_what_is_no_recording_is_refused_whatever_its_name(tmp_path, data):
    for name in ("a.mp4", "a.mp3", "a.txt"):
        (tmp_path / name).write_bytes(data)
        with pytest.raises(InvalidInputError, match=r"not a recording|still image"):
            probed(tmp_path / name)


def test_an_empty_file_is_called_empty():
    with pytest.raises(InvalidInputError, match="empty"):
        probe(io.BytesIO())


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile real.ts\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nreal.ts\n#EXT-X-ENDLIST\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nhttp://127.0.0.1:{port}/real.ts\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_opens_no_other_file_or_address(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    write_recording(tmp_path / "real.ts", SLIDES)
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        (tmp_path / "a.m3u8").write_text(playlist.format(port=server.getsockname()[1]))
        with pytest.raises(InvalidInputError, match="playlists"):
            probed(tmp_path / "a.m3u8")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize("muxer", [{}, {"live": "1"}], ids=["stated", "unstated"])
def test_a_recording_past_the_limit_of_length_is_refused(tmp_path, muxer):
    def lasting(hours):
        frames = [(minute * 60, SLIDES[0][1]) for minute in range(0, hours * 60 + 1, 30)]
        return write_recording(tmp_path / "a.mkv", frames, muxer=muxer)

    assert probed(lasting(12)).duration == pytest.approx(12 * 3600, abs=1)
    with pytest.raises(LimitExceededError, match="12 hours"):
        probed(lasting(13))


def test_a_file_past_the_limit_of_size_is_refused_unread(tmp_path):
    with (tmp_path / "sparse.mp4").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(LimitExceededError, match="20 GiB"):
        probed(tmp_path / "sparse.mp4")


@pytest.mark.parametrize("side", [7000, 16000])
def test_a_picture_past_the_limit_is_refused(tmp_path, side):
    data = write_recording(tmp_path / "a.avi", SLIDES, video_codec="rawvideo").read_bytes()
    with pytest.raises(LimitExceededError, match="8K"):
        probe(io.BytesIO(data.replace(struct.pack("<2i", 160, 90), struct.pack("<2i", side, side))))


def test_probing_reads_little_of_a_large_file(tmp_path):
    class Counting(io.BytesIO):
        count = 0

        def read(self, size=-1):
            data = super().read(size)
            self.count += len(data)
            return data

    path = write_recording(tmp_path / "a.mov", (), silence(200), audio_codec="pcm_s16le", layout="stereo")
    file = Counting(path.read_bytes())
    assert probe(file).duration == pytest.approx(200, abs=0.1)
    assert file.count < path.stat().st_size / 8
