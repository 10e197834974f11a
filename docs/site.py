"""MkDocs hooks that bring into the site what these pages link to outside their folder."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).parents[1]
_LINK_OUT_OR_IN = re.compile(r"\]\((?:\.\./|docs/)")


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/*.md"))
    linked = {*re.findall(r"\]\(\.\./([^)#]+)", pages), "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE"}
    linked -= {"README.md"}  # it is the site's index
    for address, name in ({name: name for name in linked} | {"index.md": "README.md"}).items():
        source = str(ROOT / name)
        files.append(File.generated(config, address, abs_src_path=source, inclusion=InclusionLevel.INCLUDED))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    return _LINK_OUT_OR_IN.sub("](", markdown).replace("](README.md", "](index.md")
