"""Working a panel as its browser does."""


def act(panel, do, *buffers, **arguments):
    panel._form._handle_custom_msg({"do": do, **arguments}, list(buffers))


def enter(panel, path, text, gesture=None):
    act(panel, "edit", path=path, value=text, gesture=gesture)


def rows(panel):
    """Every row by its path, with what shows in it."""
    state = panel._form.adjust
    found, waiting = {}, list(state["rows"])
    for row in waiting:
        waiting += row.get("rows", [])
        found[row["path"]] = row | {"draft": state["drafts"].get(row["path"])}
    return found


def report(player, time, phases=None, stirred=False, playing=False, turn=None):
    """A person has left the player at this time."""
    network = player._scene["oscillators"]
    seen = network and {"run": network["run"], "time": time, "stirred": stirred}
    message = {"view": "a", "chosen": True, "keep": not playing, "seen": seen}
    message |= {"turn": turn or player._cue["turn"], "time": time, "playing": playing}
    player._handle_custom_msg(message, [] if phases is None else [memoryview(phases.tobytes())])


def save(panel):
    """Press Save, and wait until it is done."""
    act(panel, "save")
    panel._saver.worker.wait()


def complaints(panel):
    """The panel's message, and the reasons under any refused text."""
    refusals = [draft["error"] for draft in panel._form.adjust["drafts"].values()]
    return "\n".join(filter(None, [panel._form.message, panel.player.fault, *refusals]))
