# `zensical build --strict` builds the site into site/, and `zensical serve` previews it.
site_name: GraphOBA
use_directory_urls: false  # so that the site opens from a folder too
nav:
  - Home: index.md
  - Training agents:
      - environment.md
      - tasks.md
      - agents.md
      - training.md
      - recipes.md
      - evaluation.md
      - benchmark.md
  - Labelling items:
      - campaign.md
      - labelling.md
      - files.md
      - label-studio.md
  - Methods:
      - model.md
      - auto.md
  - results.md
  - architecture.md
  - glossary.md
  - reference.md
theme:
  font: false  # no requests to other hosts
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - tables
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            extensions: [tools/public_names.py]
            docstring_style: google
            docstring_options: {warn_missing_types: false}
            filters: ["!^_"]
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
