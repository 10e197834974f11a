"""Language models as agents: prompts, the reading of replies, transcripts and servers."""
