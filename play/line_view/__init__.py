"""The line view, for plain terminals, pipes and screen readers."""
