"""The program that `moot demo` proves a fault in, with its scripted model and mender."""
