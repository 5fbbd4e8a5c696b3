"""Figures. Each function draws one result on a matplotlib axis, and computes nothing."""

import pkgutil

import lazy_loader

__getattr__, __dir__, _ = lazy_loader.attach(
    __name__, [each.name for each in pkgutil.iter_modules(__path__)]
)
