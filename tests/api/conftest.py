from tests.cli.conftest import project, uci

__all__ = ["project", "uci"]
