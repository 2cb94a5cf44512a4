"""A font that can write a query's name, in whatever script that is."""

import logging
import shutil
import subprocess

from PIL import ImageFont

log = logging.getLogger(__name__)


def font_for(text: str, size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """Pillow's own has only ASCII, so for anything else fontconfig chooses among the system's."""
    if not text.isascii():
        needed = "charset=" + " ".join(f"{ord(letter):x}" for letter in set(text) if not letter.isascii())
        if shutil.which("fc-match") and _ask("fc-list", f":{needed}:color=false:scalable=true"):
            index, path = _ask("fc-match", f"sans:{needed}:color=false:scalable=true").split(" ", 1)
            return ImageFont.truetype(path, size, int(index))
        log.warning("no installed font can write %r in the overlay; install fontconfig and fonts-noto", text)
    return ImageFont.load_default(size)


def _ask(program: str, pattern: str) -> str:
    return subprocess.run([program, "--format=%{index} %{file}", pattern], capture_output=True, text=True).stdout
