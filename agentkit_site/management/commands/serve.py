import ipaddress
import socket
import threading
import webbrowser
from argparse import SUPPRESS, ArgumentParser
from importlib import import_module

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from agentkit_site import local, startup
from agentkit_site.accounts.claim import claim_path
from agentkit_site.builtin import service as builtin


class Command(BaseCommand):
    help = "Serves the portal and the API. Without REDIS_URL it also executes the runs."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--no-browser", action="store_true", help="do not open the portal")
        # For the command line, when it finds no server.
        parser.add_argument("--attached", action="store_true", help=SUPPRESS)

    def handle(self, *, host: str, port: int, no_browser: bool, **options: object) -> None:
        from agentkit_site.server import Server  # first, since it chooses the event loop

        startup.migrate()
        claim = claim_path()
        import_module(settings.ROOT_URLCONF)
        application = import_module("agentkit_site.asgi").application
        builtin.resume()
        startup.prepare_for_load(executes=not settings.REDIS_URL)
        listener = listen(host, port)
        address, port = listener.getsockname()[:2]
        if not ipaddress.ip_address(address).is_loopback and not settings.NAMED_HOSTS:
            settings.ALLOWED_HOSTS = ["*"]
        settings.ALLOWED_HOSTS.append(host)
        name = "localhost" if ipaddress.ip_address(address).is_unspecified else host
        url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"

        def announce() -> None:
            if options["attached"]:
                local.stop_when_input_ends()
            else:
                local.advertise(settings.DATA_DIR, url)
            self.stdout.write(f"AgentKit is at {url}, with its data in {settings.DATA_DIR}")
            public = settings.PUBLIC_URL or url
            if claim:
                self.stdout.write(f"Create the admin with this one-time link: {public}{claim}")
            self.stdout.flush()
            if not (no_browser or options["attached"]):
                page = public + (claim or "/")
                threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()

        Server(application, listener, announce, bool(options["attached"])).run()


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}:{port}. Try another --port. {error}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
