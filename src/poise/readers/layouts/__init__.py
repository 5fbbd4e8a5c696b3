"""The second step: layouts that have a name. Each module here declares its own."""

import pkgutil
from importlib import import_module

from poise.readers.layouts.declaring import Layout, declared, layout, own, recognised, with_own

for _module in pkgutil.iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")

__all__ = ["Layout", "declared", "layout", "own", "recognised", "with_own"]
