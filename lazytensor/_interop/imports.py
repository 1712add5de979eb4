"""Runs a function once a module has been imported, whoever imports it and whenever."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, TypeAlias, cast

Hook: TypeAlias = Callable[[ModuleType], None]


def after_import(hooks: Mapping[str, Hook]) -> None:
    """Calls each hook with the module that it is listed under, now or when that is loaded.

    A hook that fails is passed over: another release of a library must still import, as must this.
    """
    sys.meta_path.insert(0, _Watcher(hooks))
    for name, hook in hooks.items():
        if sys.modules.get(name) is not None:
            with suppress(Exception):
                hook(import_module(name))  # This waits, if another thread is still loading it.


class _Watcher:
    """A finder that finds nothing itself: it adds a hook to what the finders after it find."""

    def __init__(self, hooks: Mapping[str, Hook]) -> None:
        self._hooks = hooks

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._hooks:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = cast("Any", _LoaderWithHook(spec.loader, self._hooks[name]))
                return spec
        return None


class _LoaderWithHook:
    def __init__(self, loader: Any, hook: Hook) -> None:
        self._loader = loader
        self._hook = hook

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        # The module keeps its real loader, so nothing of this class is left behind.
        module.__loader__ = self._loader
        if module.__spec__ is not None:
            module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        with suppress(Exception):
            self._hook(module)
