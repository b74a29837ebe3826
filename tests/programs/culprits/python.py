"""Parses a TOML document."""
from toml import loads

TABLE: str = '[servers.number{0}]\nname = "the server with the number {0}"\nlimits.ports = [{0}, 81, 82, 83]\n'
loads("".join(TABLE.format(number) for number in range(300)))
