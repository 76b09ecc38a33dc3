"""A MkDocs hook that brings in the README and the other files outside docs/ that pages link to.

The pages are written for a reader of the repository. This makes them work in the built site too.
"""

import re
from pathlib import Path

from mkdocs.structure.files import File

ROOT = Path(__file__).parents[2]


def on_files(files, config):
    files.append(File.generated(config, "index.md", abs_src_path=str(ROOT / "README.md")))
    text = "".join(page.content_string for page in files.documentation_pages())
    for path in sorted(set(re.findall(r"\]\(\.\./([^)#]+)", text)) - {"README.md"}):
        files.append(File.generated(config, path, abs_src_path=str(ROOT / path)))
    return files


def on_page_markdown(markdown, **_):
    # In a table, GitHub needs a bar in code to be escaped, and MkDocs would show the backslash.
    markdown = re.sub(r"`[^`\n]*`", lambda code: code[0].replace("\\|", "|"), markdown)
    return re.sub(r"\]\((\.\./|docs/)", "](", markdown.replace("](../README.md", "](index.md"))
