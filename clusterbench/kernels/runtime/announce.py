"""Telling the user why the first run is slow."""

from contextlib import AbstractContextManager

from numba.core import event

from clusterbench.messages import say


class _Announcer(event.Listener):
    has_spoken = False

    def on_start(self, _: event.Event) -> None:
        if not self.has_spoken:
            self.has_spoken = True
            say("Compiling for this machine. Later runs start without this wait.")

    def on_end(self, _: event.Event) -> None:
        pass


def announce_compiling() -> AbstractContextManager[object]:
    return event.install_listener("numba:compile", _Announcer())
