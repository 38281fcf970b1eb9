"""Sphinx's settings. The source is the whole repository, so links work there as on the site."""

import grbstat

project = "grbstat"
release = grbstat.__version__
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinx_click"]

root_doc = "docs/index"
include_patterns = ["CHANGELOG.md", "docs/**", "vignettes/*"]
exclude_patterns = [".*", "build", "demo"]
myst_heading_anchors = 3
nb_execution_mode = "off"  # vignettes/render.py runs them

add_module_names = False
autodoc_default_options = {
    "members": True,
    "member-order": "bysource",
    "inherited-members": "BaseException,tuple,int,object",
}
autodoc_typehints = "none"  # the docstrings give types with their units
default_role = "py:obj"
napoleon_custom_sections = [("Attributes", "params_style")]  # an entry may name several
napoleon_use_param = False
napoleon_use_rtype = False
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"grbstat {release}"
html_static_path = ["site.css"]
html_css_files = ["site.css"]
html_extra_path = ["index.html"]
html_copy_source = False
html_show_copyright = False
html_use_modindex = False
smartquotes = False  # it would make a dash of an option's two hyphens


def _keep_as_typed(app, context, lines):
    """A command's help is plain text, in which * is a wildcard."""
    lines[:] = [line.replace("*", r"\*") for line in lines]


def setup(app):
    app.connect("sphinx-click-process-description", _keep_as_typed)
