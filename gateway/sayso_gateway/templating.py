"""Jinja, set up the same way for pages and for reports."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from sayso_core.figures import counted, decimal, percent


def environment_for(package: str) -> Environment:
    """For the `templates` folder of a package. Every value is escaped."""
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        number="{:,}".format, percent=percent, decimal=decimal, counted=counted
    )
    return environment
