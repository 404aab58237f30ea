"""The files of a public data set: checked, and fetched first if that was asked for."""

import shutil
import tarfile
import tempfile
from pathlib import Path

from hawkesbench.errors import InputError

# Seconds of silence from the server, not of the whole download.
_TIMEOUT = 60


def checked_files(folder: Path, checksums: dict[str, str], address: str | None) -> list[Path]:
    """The named files. Missing ones come from ``address``, a folder or a ``.tar.gz``, unless that is None."""
    missing = {name: checksum for name, checksum in checksums.items() if not (folder / name).exists()}
    for name in checksums.keys() - missing.keys():
        _verify(folder / name, checksums[name], folder / name)
    if missing and address is None:
        raise InputError(
            f"{folder} has no {min(missing)}: set scenario.folder to its folder, or scenario.download=true"
        )
    if missing:
        _download(str(address), missing, folder)
    return [folder / name for name in checksums]


def _download(address: str, checksums: dict[str, str], folder: Path) -> None:
    import pooch

    downloader = pooch.HTTPDownloader(timeout=_TIMEOUT)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if not address.endswith(".tar.gz"):
            for name, checksum in checksums.items():
                pooch.retrieve(f"{address}/{name}", checksum, name, folder, downloader=downloader)
            return
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            downloader(address, f"{scratch}/all.tar.gz", None)
            # The checksums are those of the members, so the archive itself is not yet trusted.
            shutil.unpack_archive(f"{scratch}/all.tar.gz", scratch, filter="data")
            members = {path.name: path for path in Path(scratch).rglob("*") if path.is_file()}
            for name, checksum in checksums.items():
                if name not in members:
                    raise InputError(f"{address} holds no {name}")
                _verify(members[name], checksum, f"{name} of {address}")
                members[name].replace(folder / name)
    except InputError:
        raise
    except (OSError, ValueError, tarfile.TarError) as error:
        raise InputError(f"cannot download {address}: {error}") from None


def _verify(path: Path, checksum: str, origin: object) -> None:
    import pooch

    if pooch.file_hash(str(path)) != checksum:
        raise InputError(f"{origin} is not the published file: its SHA-256 checksum differs")
