"""Self-contained HTML reports, and the JSON summaries that hold the same numbers."""

import pkgutil

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach(
    __name__, [each.name for each in pkgutil.iter_modules(__path__)]
)
