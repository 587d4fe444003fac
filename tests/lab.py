"""A real JupyterLab, and a notebook open in it."""

import os
import secrets
import socket
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
from browsing import eventually
from pictures import decode

import escherly_nb as es

FLAGS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--expose-app-in-browser",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
RUN_CELL = """async (number) => {
    jupyterapp.shell.currentWidget.content.activeCellIndex = number;
    await jupyterapp.commands.execute("notebook:run-cell");
}"""
EVALUATE = f"""async (code) => {{
    const request = {{code: "", user_expressions: {{value: code}}}};
    return (await {KERNEL}.requestExecute(request).done).content.user_expressions.value;
}}"""


@dataclass
class Server:
    root: Path
    address: str
    token: str

    def open(self, page, name):
        workspace = secrets.token_hex(4)
        page.goto(f"{self.address}/lab/workspaces/{workspace}/tree/{name}?token={self.token}")


@contextmanager
def serving(root, **environment):
    """`escherly lab`, with settings of its own."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex()
    private = {
        f"JUPYTER{name}_DIR": str(root / f".{name}")
        for name in ("_CONFIG", "LAB_WORKSPACES", "LAB_SETTINGS", "_RUNTIME")
    }
    private["XDG_STATE_HOME"] = str(root / ".state")
    settings = root / ".LAB_SETTINGS/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    flags = [f"--port={port}", f"--IdentityProvider.token={token}", f"--ServerApp.root_dir={root}"]
    command = [sys.executable, "-m", "escherly_nb", "lab", *FLAGS, *flags]

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, env=os.environ | private | environment, cwd=root) as process:
        try:
            eventually(listening)
            yield Server(root, f"http://127.0.0.1:{port}", token)
        finally:
            process.terminate()


class Notebook:
    """In a new folder of the server's. Calling it runs some cells, and gives its page."""

    def __init__(self, server, browser, size=(1280, 720)):
        self.server, self.folder = server, server.root / secrets.token_hex(3)
        self.folder.mkdir()
        self.page = browser.new_page(viewport=dict(zip(("width", "height"), size, strict=True)))
        self.page.set_default_timeout(60_000)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))

    def __call__(self, *cells, script=""):
        cells = ["import escherly_nb as es\n" + cells[0], *cells[1:]]
        notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / "test.ipynb")
        self.page.add_init_script(script)
        self.server.open(self.page, f"{self.folder.name}/test.ipynb")
        self.wait_for_kernel()
        self.run_cell(0)
        return self.page

    def wait_for_kernel(self):
        self.page.wait_for_function(f"{KERNEL}?.status == 'idle'")

    def run_cell(self, number):
        """And wait until the kernel has finished it."""
        self.page.evaluate(RUN_CELL, number)

    def command(self, name, **arguments):
        self.page.evaluate(
            "async (a) => { await jupyterapp.commands.execute(...a) }", [name, arguments]
        )

    def value(self, code):
        """The repr of a Python expression, from the kernel."""
        reply = self.page.evaluate(EVALUATE, code)
        assert reply["status"] == "ok", reply
        return reply["data"]["text/plain"]

    def until(self, code):
        eventually(lambda: self.value(f"bool({code})") == "True", 60)

    def restart(self):
        self.page.evaluate(f"{KERNEL}.restart()")

    def shut_down(self):
        self.page.evaluate(f"{KERNEL}?.shutdown()")

    def save_and_reload(self):
        self.command("docmanager:save")
        self.page.reload()
        self.page.locator(".jp-Notebook .jp-Cell").first.wait_for()

    def show_panel(self):
        """Scroll the first panel to the top of the notebook."""
        panel = self.page.locator(".escherly-panel").first
        panel.locator(".escherly-side").wait_for()
        panel.evaluate("panel => panel.scrollIntoView()")
        return panel

    def close(self):
        self.shut_down()
        self.page.close()


def row(panel, path):
    return panel.locator(f'.escherly-row[data-path="{path}"]')


def enter(panel, path, text):
    box = row(panel, path).locator(".escherly-text")
    box.fill(text)
    box.press("Enter")


def tab(panel, name):
    panel.get_by_role("tab", name=name).click()


def shown(panel):
    """The piece that a panel's line of Python makes."""
    return eval(panel.locator(".escherly-code").text_content(), {"es": es})


def on_screen(locator):
    return decode(locator.screenshot())[..., :3]
