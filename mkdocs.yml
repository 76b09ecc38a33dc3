site_name: fourops
site_description: Solve, count and refute arithmetic-expression puzzles
site_dir: build/site
# So that the built pages can be opened as files, with no server.
use_directory_urls: false

nav:
  - Home: index.md
  - tutorial.md
  - Puzzles:
      - rules.md
      - teaching.md
      - web.md
      - counting.md
      - proofs.md
      - records.md
  - Solvers:
      - backends.md
      - encoding.md
  - Data:
      - grading.md
      - files.md
  - Reference:
      - reference.md
      - library.md
      - performance.md
      - design.md

theme:
  name: mkdocs
  navigation_depth: 3
  # It would be fetched from another site.
  highlightjs: false

exclude_docs: /site/
hooks: [docs/site/links.py]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [docs/site/docstrings.py]
            docstring_options: { returns_multiple_items: false }
            docstring_section_style: list
            heading_level: 3
            members_order: source
            separate_signature: true
            show_labels: false
            show_overloads: false
            show_root_heading: true
            show_source: false
