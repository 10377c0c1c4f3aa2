"""The files of bot platforms. A platform's module reads and writes them, and has its limits."""
