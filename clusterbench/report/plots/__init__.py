"""Drawing. Most modules here load matplotlib, which is slow."""
