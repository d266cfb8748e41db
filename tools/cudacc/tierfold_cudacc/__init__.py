"""tierfold-cudacc: flags.py reads nvcc's command line, translate.py turns CUDA into C++, and build.py compiles it."""


class RefusalError(Exception):
    """Input that cannot be built. The message is for the user."""
