import re

import click

_NAME = re.compile(r"[\w.@-]{1,64}")


@click.group()
def command() -> None:
    """Get a link that signs you in; make, list and revoke admin tokens."""


@command.command()
@click.argument("name", default="admin")
def new(name: str) -> None:
    """Print a new admin token, filed under NAME. It cannot be shown again."""
    from parley.cluster import connected
    from parley.local.serving import sign_in_link
    from store import tokens

    if not _NAME.fullmatch(name):
        raise click.BadParameter("use 1 to 64 letters, digits and . @ _ -", param_hint="NAME")
    with connected(workers=False) as context:
        token = tokens.issue(context.db, tokens.Identity(tokens.Role.ADMIN, name))
        click.echo(token)
        click.echo(f"Sign in: {sign_in_link(context, token)}", err=True)


@command.command()
def link() -> None:
    """Print a link that signs a browser in as the admin, if it is opened within 10 minutes."""
    from parley.cluster import running
    from parley.local import serving
    from store import tokens

    with running() as context:
        token = tokens.issue(context.db, serving.LINK)
        tokens.expire(context.db, token, serving.LINK_SECONDS)
        click.echo(serving.sign_in_link(context, token))


@command.command("list")
def list_tokens() -> None:
    """Show when each admin token was made, and its name."""
    from parley.cluster import connected
    from store import tokens

    with connected(workers=False) as context:
        for identity, issued in tokens.issued(context.db, tokens.Role.ADMIN):
            click.echo(f"{issued:%Y-%m-%d %H:%M} UTC  {identity.subject}")


@command.command()
@click.argument("name")
def revoke(name: str) -> None:
    """End every admin token filed under NAME, and sign out the browsers that use one."""
    from parley.cluster import connected
    from store import tokens

    with connected(workers=False) as context:
        revoked = tokens.revoke(context.db, tokens.Role.ADMIN, name) if _NAME.fullmatch(name) else 0
    if not revoked:
        raise click.ClickException(f"No admin token is named {name!r}. `parley token list` shows the names.")
    click.echo(f"Revoked {revoked} of {name}.")
