"""The connectors' tables in may.toml."""

from may_runner.settings_table import Table


class ConnectorSettings(Table):
    pass
