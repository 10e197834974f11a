site_name: cardpit
site_description: Card games for reinforcement learning, with exact evaluation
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
  - Start here: [start-student.md, start-researcher.md, start-player.md]
  - Games: [blackjack.md, from-blackjack-v1.md, macao.md, classics.md, your-game.md]
  - Agents: [training.md, self-play.md, search.md, your-policy.md, q-tables.md, language-models.md]
  - Measuring: [evaluation.md, exploitability.md, results.md, speed.md]
  - For card players: [playing.md, charts.md, counting.md]
  - Reference: [blackjack-reference.md, macao-reference.md, game-reference.md, training-reference.md, bots.md, files.md, api.md]
  - The project: [CHANGELOG.md, architecture.md, CONTRIBUTING.md]
