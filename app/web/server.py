"""Start Streamlit with Blackspot's theme, and with nothing that calls home."""

import os
import threading
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from blackspot.app import charts
from blackspot.warehouse.workspace import Workspace

UPLOAD_MB = 2000
LOOPBACK = ("127.0.0.1", "localhost", "::1")
SETTINGS = {
    "browser.gatherUsageStats": False,
    "server.headless": True,
    "server.fileWatcherType": "none",
    "server.maxUploadSize": UPLOAD_MB,
    "server.enableAgentApi": False,
    "logger.hideWelcomeMessage": True,
    "logger.level": "warning",
    "runner.magicEnabled": False,
    "runner.postScriptGC": False,
    "client.toolbarMode": "minimal",
    "client.showErrorLinks": "false",
    "theme.base": "light",
    "theme.primaryColor": charts.MAIN,
    "theme.linkColor": charts.MAIN,
    "theme.textColor": charts.INK,
    "theme.secondaryBackgroundColor": "#f2f5f8",
    "theme.baseRadius": "6px",
    "theme.baseFontSize": 15,
}


def serve(workspace: Workspace, host: str, port: int, read_only: bool, announce: Callable[[], None]) -> None:
    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit would ask an outside service for this machine's address, and has no setting to stop it.
    net_util.get_external_ip = lambda: None  # type: ignore[assignment]
    # Altair and others peek at these in sys.modules, and fail on one that another visitor's thread is still importing.
    for library in ("pandas", "pyarrow", "scipy.sparse", "scipy.special"):
        import_module(library)
    # While the first visitor's browser loads Streamlit's scripts.
    threading.Thread(target=import_module, args=["blackspot.app.report.contents"], daemon=True).start()
    os.environ["BLACKSPOT_WORKSPACE"] = str(workspace.root)
    os.environ["BLACKSPOT_READ_ONLY"] = "1" * read_only
    settings = SETTINGS | {"server.address": host, "server.port": port}
    flags = [f"--{name}={value}" for name, value in settings.items()]
    if host in LOOPBACK:  # So that no web page can reach the app under a name of its own.
        flags += [f"--server.allowedHosts={name}" for name in LOOPBACK]
    announce()
    cli.main(["run", str(Path(__file__).with_name("shell.py")), *flags], standalone_mode=False)
