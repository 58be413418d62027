"""Drawing. Every module here but `plot` loads matplotlib, which is slow."""
