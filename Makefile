.PHONY: demo docs test env vignettes

CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)
export PATH := $(CURDIR)/.conda/bin:$(PATH)
# Some versions of make look up a plain command before they apply the PATH above.
BIN := .conda/bin

demo: env
	$(BIN)/grbstat demo --out demo --overwrite

test: env docs
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/Rscript -e 'lints <- lintr::lint_package("r"); print(lints); quit(status = length(lints) > 0)'
	$(BIN)/Rscript -e 'testthat::test_local("r", reporter = "check")'
	$(BIN)/python vignettes/render.py
	$(BIN)/pytest -q -n 2 --dist loadfile

docs: env
	$(BIN)/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs . build/site
	@echo "The manual is at build/site/index.html."

vignettes: env
	$(BIN)/python vignettes/render.py --update

env: .conda/.installed

.conda/.created: environment.yml
	@test -n "$(CONDA)" || { echo "grbstat needs micromamba, mamba or conda to set up, and none is on PATH." \
	  "Install one (https://mamba.readthedocs.io), then run make again." >&2; exit 1; }
	if test -d .conda/conda-meta; \
	then "$(CONDA)" env update --quiet $(if $(findstring mamba,$(notdir $(CONDA))),--yes) --prefix ./.conda --file environment.yml; \
	else "$(CONDA)" env create --quiet --yes --prefix ./.conda --file environment.yml; fi
	touch $@

.conda/.installed: .conda/.created pyproject.toml
	$(BIN)/python -m pip install --quiet --root-user-action ignore --no-deps --no-build-isolation --editable .
	touch $@
