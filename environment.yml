name: grbstat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - hatchling
  - editables
  # Python library
  - astropy-base
  - charset-normalizer
  - cloudpickle
  - corner
  - coverage
  - dynesty
  - george
  - jinja2
  - joblib>=1.5,<1.7
  - markupsafe
  - matplotlib-base
  - msgspec
  - numba
  - numpy
  - openpyxl
  - pandas
  - pooch
  - scipy
  - click
  - tqdm
  - filelock
  - lazy-loader
  # Nested sampling
  - multinest
  - pymultinest
  # Redshifts
  - rpy2
  - r-base=4.5
  - r-arm
  - r-digest
  - r-glmnet
  - r-jsonlite
  - r-mass
  - r-mgcv
  - r-mice
  - r-optparse
  - r-readr
  - r-stringi
  - r-superlearner
  - r-withr
  # Clusters
  - distributed
  # Checks
  - arviz
  - hypothesis
  - mypy
  - pytest
  - pytest-xdist
  - ruff
  - r-lintr
  - r-pkgload
  - r-roxygen2
  - r-testthat
  # The manual and its walkthroughs
  - sphinx
  - sphinx-click
  - furo
  - myst-nb
  - ipykernel
  - nbconvert-core
  - r-knitr
  - r-rmarkdown
  - pip:
      # Filter curves and the EBL's opacity, which conda-forge lacks
      - astro-sedpy
      - ebltable
      # Another afterglow code, for tests and the benchmarks
      - VegasAfterglow==2.0.8
