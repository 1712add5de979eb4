"""Lets threadpoolctl list and limit the engine's threads."""

from types import ModuleType

from lazytensor._native import engine
from lazytensor._version import __version__


def register_controller(threadpoolctl: ModuleType) -> None:
    class LazytensorController(threadpoolctl.LibController):  # type: ignore[misc, name-defined]
        user_api = internal_api = "lazytensor"
        filename_prefixes = ("_lazytensor_engine",)
        check_symbols = ("lazytensor_get_num_threads", "lazytensor_set_num_threads")

        def get_num_threads(self) -> int:
            return engine.get_num_threads()

        def set_num_threads(self, num_threads: int) -> None:
            engine.set_num_threads(max(1, int(num_threads)))

        def get_version(self) -> str:
            return __version__

    threadpoolctl.register(LazytensorController)
