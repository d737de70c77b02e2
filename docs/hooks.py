"""MkDocs hooks for the links that leave docs/, which work in a checkout but would break in the site."""

import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]


def on_files(files: Files, config: MkDocsConfig) -> Files:
    files.append(File.generated(config, "datasets.md", abs_src_path=str(ROOT / "fixtures" / "README.md")))
    return files


def on_page_markdown(markdown: str, **_: object) -> str:
    markdown = markdown.replace("../fixtures/README.md", "datasets.md")
    return re.sub(r"\[([^\]]+)\]\((?:\.\./)+(examples/[^)]+)\)", _without_link, markdown)


def _without_link(link: re.Match[str]) -> str:
    """The site does not hold the examples. A link to one that is gone stays, and so fails the build."""
    return link[1] if (ROOT / link[2]).exists() else link[0]
