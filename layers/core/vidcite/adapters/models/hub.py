"""Finding a model's files: in a folder, in the hub's cache, or by one download."""

from collections.abc import Sequence
from pathlib import Path

from vidcite.domain.errors import UnavailableError


def model_folder(name: str, files: Sequence[str], setting: str, otherwise: Sequence[str] = ()) -> Path:
    """The folder of a model named by path or hub id, holding those of `files` that the model has.

    The first of `files` shows that a download is whole, so after it the hub is never contacted. `otherwise` is another
    such list, for a model that lacks that first file.
    """
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    import huggingface_hub

    choices = [files, otherwise] if otherwise else [files]
    try:
        for first, *_ in choices:
            if isinstance(cached := huggingface_hub.try_to_load_from_cache(name, first), str):
                return Path(cached).parents[first.count("/")]
        first, *others = otherwise if otherwise and files[0] not in huggingface_hub.list_repo_files(name) else files
        huggingface_hub.snapshot_download(name, allow_patterns=others)
        return Path(huggingface_hub.hf_hub_download(name, first)).parents[first.count("/")]
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's errors.
        raise UnavailableError(
            f"The model {name!r} can't be downloaded from huggingface.co ({type(error).__name__}). "
            f"Check the name and the connection, or set {setting} to a folder that holds it."
        ) from error
