"""Plugins for pytest. They import nothing but pytest until a project uses them."""
