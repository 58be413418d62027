"""One module a format. `read` and `write`, a folder up, choose among them."""
