"""One module a format. Each has a FORMAT, and is found by being here."""

from importlib import import_module
from pkgutil import iter_modules

from gcnviz.data.files.parts import Format

FORMATS: tuple[Format, ...] = tuple(
    import_module(f"{__name__}.{module.name}").FORMAT for module in iter_modules(__path__)
)
