"""Each module or package names its `Page` subclass as `PAGE`, and appears in the sidebar."""
