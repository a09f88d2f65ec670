"""All that a command can do. Users import these names from `moot`."""
