"""The workbench: a module, a template and perhaps a script for each screen."""
