"""Sphinx's settings for `make docs`. The repository is the source, and the README the front page.

The pages are plain Markdown, as GitHub shows it. What only a site needs is added as they are read.
"""

import re
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))

from generated_pages import GENERATED
from public_api import public_objects

import depbench

ROOT = Path(__file__).parents[2]
SIDEBAR = {
    "Start": "start/author start/analyst start/keeper",
    "Benchmarking": "studies scenarios results figures simulation-section leaderboard standings "
    "store workers notebooks",
    "Your own data": "own-data screening screen-pvalues files categories findings dependent-rows "
    "conditional information",
    "Extending": "plugins r",
    "Methods": "detectors/accit detectors/accit-given detectors/auto detectors/*",
    "Papers": "papers/*",
    "Reference": "reference/python reference/*",
    "Project": "performance architecture **/* ../CHANGELOG ../datasets/*/README "
    "../plugins/*/README",
}
"""Patterns of pages, from docs/. A page stands under the first that it matches."""
_CLASSES = (each.__name__ for each in public_objects().values() if isinstance(each, type))
PUBLIC_CLASS = re.compile(rf"(?<![\w.`])({'|'.join(_CLASSES)})\b")

project, release = "depbench", depbench.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc"]
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/**", "datasets/*/*.md", "plugins/*/*.md"]
exclude_patterns = [".*", "build"]
nitpicky = True  # With -W, a reference that leads nowhere fails the build.
default_role = "py:obj"

myst_heading_anchors = 4
myst_enable_extensions = ["deflist"]
smartquotes = False  # It would turn the -- of an option into a dash.

autodoc_typehints = "none"  # The docstrings give the types in words.
toc_object_entries_show_parents = "hide"
numpydoc_show_class_members = False

html_theme = "furo"
html_title = f"depbench {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_show_copyright = html_copy_source = False


def sidebar() -> str:
    text, placed = "", set()
    for caption, patterns in SIDEBAR.items():
        found = (sorted((ROOT / "docs").glob(f"{each}.md")) for each in patterns.split())
        pages = dict.fromkeys(page for each in found for page in each if page not in placed)
        placed.update(pages)
        names = "\n".join(page.resolve().relative_to(ROOT.resolve()).as_posix() for page in pages)
        text += f"\n```{{toctree}}\n:hidden:\n:caption: {caption}\n\n{names}\n```\n"
    return text


def complete_page(app, name, source):
    """Add what is generated, and send a link to a folder to its README, as GitHub does."""

    def relink(link: re.Match[str]) -> str:
        folder = (ROOT / name).parent / link["target"]
        if not folder.is_dir():
            return link[0]
        if (folder / "README.md").exists():
            return f"[{link['text']}]({link['target'].rstrip('/')}/README.md)"
        return link["text"]

    source[0] = re.sub(r"\[(?P<text>[^]]+)\]\((?P<target>[\w./-]+)\)", relink, source[0])
    if generate := (GENERATED | {root_doc: sidebar}).get(name):
        source[0] += f"\n{generate()}\n"


def adapt_docstring(app, what, name, documented, options, lines):
    """Link the pages and the types that it names. Drop its list of methods, which follow."""
    text = re.sub(r"Methods\n-+\n(.+\n)+", "", "\n".join([*lines, ""]))
    text = re.sub(r"\b(docs/[\w/-]+)\.md\b", r":doc:`/\1`", text)
    type_line = re.compile(r"^(?![ >.]).+\n(?=    )", re.MULTILINE)
    lines[:] = type_line.sub(lambda line: PUBLIC_CLASS.sub(r"`\1`", line[0]), text).split("\n")


def resolve_short_name(app, environment, node, content):
    """Let any docstring write `Results`, whichever module it stands in."""
    if node["refdomain"] != "py":
        return None
    if node.parent.tagname == "term":  # numpydoc links a property under Attributes to itself.
        return content
    node["refspecific"] = True
    return environment.get_domain("py").resolve_xref(
        environment, node["refdoc"], app.builder, "obj", node["reftarget"], node, content
    )


def add_index(app, error):
    if not error:
        shutil.copy(app.outdir / f"{root_doc}.html", app.outdir / "index.html")


def setup(app):
    app.connect("source-read", complete_page)
    app.connect("autodoc-process-docstring", adapt_docstring, priority=100)
    app.connect("missing-reference", resolve_short_name)
    app.connect("build-finished", add_index)
