site_name: r-parity
site_description: R's models in Python, node for node, with the proof
# Links then also work when the site is opened from disk.
use_directory_urls: false
exclude_docs: |
  hooks.py
  __pycache__/
hooks: [docs/hooks.py]

theme:
  name: material
  font: false # the default fonts come from another host
  features: [content.code.copy, navigation.footer, navigation.tabs]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 2
            inherited_members: true
            line_length: 80
            members_order: alphabetical
            merge_init_into_class: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - How-to:
      - Tracing an R script:
          - tracing.md
          - trace-port.md
          - trace-against.md
      - Porting from R: porting.md
      - Comparing on your own data: comparing.md
      - Explaining a figure: explaining.md
      - Testing with pytest: pytest.md
      - Fuzzing a port: fuzzing.md
      - Checking against R: checking.md
      - Running studies:
          - studies.md
          - study-survival.md
          - study-boosting.md
      - Auditing a paper: auditing.md
      - Running R: r.md
  - Reference:
      - Terms: terms.md
      - Models:
          - forest.md
          - releases.md
          - competing-risks.md
          - regression-forests.md
          - classification-forests.md
          - forest-variables.md
          - forest-analyses.md
          - cox.md
          - rpart.md
          - adaboost.md
          - classification-trees.md
          - regression-trees.md
      - metrics.md
      - scores.md
      - resampling.md
      - random.md
      - r-defects.md
      - data-files.md
      - Shipped data sets: datasets.md
      - fixtures.md
      - speed.md
      - API:
          - api/pyimpl.md
          - api/metrics.md
          - api/resampling.md
          - api/plots.md
          - api/forest-analyses.md
          - api/compare.md
          - api/data.md
          - api/explain.md
          - api/audit.md
          - api/study.md
          - api/pytest.md
          - api/strategies.md
          - api/rbridge.md
  - Internals:
      - development.md
      - Adding a model: internals/adding-a-model.md
      - The rules of R's packages:
          - internals/r-random.md
          - internals/randomForestSRC.md
          - internals/randomForestSRC-imputation.md
          - internals/randomForestSRC-releases.md
          - internals/forest-analyses.md
          - internals/survival.md
          - internals/coxph.md
          - internals/pec.md
          - internals/riskRegression.md
          - internals/rpart.md
          - internals/ada.md
          - internals/tree.md
