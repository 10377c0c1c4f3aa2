from sayso.commands.arguments import Commands


def register(commands: Commands) -> None:
    pass
