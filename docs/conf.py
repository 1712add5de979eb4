"""Sphinx's settings for `make docs`."""

import lazytensor

project = "lazytensor"
author = "The lazytensor authors"
copyright = f"2026, {author}"
release = lazytensor.__version__

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 3
autodoc_typehints = "none"
html_theme = "furo"
