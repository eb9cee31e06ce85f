"""Running ops and models in the real runtimes, each in a child process that may crash."""
