"""May's runner. Its modules are internal: the public surface is the `may-runner` command."""

__all__: list[str] = []
