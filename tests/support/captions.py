"""Small caption files."""

BEES = ("Honey bees dance to show where the flowers are.", "A queen lays two thousand eggs a day.")
BREAD = ("Sourdough rises because wild yeast makes gas.", "Bake the loaf for forty minutes.")


def vtt(*sentences, seconds=2):
    """One cue for each sentence, end to end."""

    def clock(time):
        return f"{time // 3600:02}:{time // 60 % 60:02}:{time % 60:02}.000"

    cues = (f"{clock(n * seconds)} --> {clock((n + 1) * seconds)}\n{text}\n\n" for n, text in enumerate(sentences))
    return f"WEBVTT\n\n{''.join(cues)}".encode()


def write_vtt(path, *sentences, seconds=2):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(vtt(*sentences, seconds=seconds))
    return path
