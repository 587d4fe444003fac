"""Speed and memory, each beside its target. Run them with ``./run bench [name ...]``."""
