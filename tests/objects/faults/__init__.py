"""Ways to break the shop, each with the one cause that must be found, and look-alikes of none."""

from importlib import import_module
from pkgutil import iter_modules

FAULTS = {}  # name to the function that breaks a shop, and the causes: mode and entity


def fault(mode=None, entity=None, **variants):
    """Register a function. With variants, it is called once with each one's arguments."""

    def register(function):
        for variant, arguments in (variants or {"": ()}).items():
            name = f"{function.__name__} {variant}".strip()
            assert name not in FAULTS
            FAULTS[name] = (
                lambda shop, arguments=arguments: function(shop, *arguments),
                [(mode, entity)] if mode else [],
            )
        return function

    return register


harmless = fault

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")
