site_name: cardpit
site_description: Blackjack and Macao for reinforcement learning
theme:
  name: readthedocs
  highlightjs: false
hooks: [docs/site.py]
exclude_docs: |
  /*.py
  __pycache__/
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn
markdown_extensions: [{pymdownx.highlight: {noclasses: true}}, pymdownx.superfences]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            show_root_heading: true
            show_source: false
            show_bases: false
            separate_signature: true
            show_signature_annotations: true
            inherited_members: true
            members_order: source
            filters: ["!^_", "!^model_"]

nav:
  - index.md
  - Games: [blackjack.md, from-blackjack-v1.md, charts.md, counting.md, macao.md, playing.md, your-game.md]
  - Agents: [training.md, your-policy.md, q-tables.md, self-play-and-search.md, evaluation.md, exploitability.md, language-models.md]
  - Figures: [results.md, speed.md]
  - Reference: [blackjack-reference.md, macao-reference.md, game-reference.md, bots.md, api.md, files.md, CHANGELOG.md, architecture.md, CONTRIBUTING.md]
